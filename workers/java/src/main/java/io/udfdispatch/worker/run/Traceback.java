package io.udfdispatch.worker.run;

import io.udfdispatch.worker.load.PayloadClassLoader;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A stack trace as Java prints it, but with only the user's frames and the libraries they call. */
public final class Traceback {
  private static final List<String> OURS =
      List.of(
          "io.udfdispatch.worker.",
          "io.udfdispatch.arrow.",
          "io.udfdispatch.validation.",
          "io.grpc.",
          "io.netty.");
  private static final int MAX_FRAMES = 60;
  private static final int MAX_THROWABLES = 20;
  private static final int MAX_HEADLINE = 2000;

  private final StringBuilder text = new StringBuilder();
  private final Set<Throwable> seen = Collections.newSetFromMap(new IdentityHashMap<>());

  private Traceback() {}

  static String of(Throwable thrown) {
    Traceback traceback = new Traceback();
    traceback.append("", "", thrown);
    return traceback.text.toString().stripTrailing();
  }

  /** Where each thread is that runs a user's code. */
  public static String ofRunningFunctions() {
    Traceback traceback = new Traceback();
    Thread.getAllStackTraces()
        .forEach(
            (thread, stack) -> {
              if (Arrays.stream(stack).anyMatch(Traceback::isUsers)) {
                traceback.text.append("The function is running:\n");
                traceback.appendFrames("", stack);
              }
            });
    return traceback.text.toString();
  }

  static String abbreviate(String text, int limit) {
    return text.length() <= limit ? text : text.substring(0, limit) + " ...";
  }

  private void append(String indent, String caption, @Nullable Throwable thrown) {
    if (thrown == null || seen.size() >= MAX_THROWABLES || !seen.add(thrown)) {
      return;
    }
    text.append(indent + caption + abbreviate(thrown.toString(), MAX_HEADLINE) + "\n");
    appendFrames(indent, thrown.getStackTrace());
    for (Throwable suppressed : thrown.getSuppressed()) {
      append(indent + "\t", "Suppressed: ", suppressed);
    }
    append(indent, "Caused by: ", thrown.getCause());
  }

  private void appendFrames(String indent, StackTraceElement[] stack) {
    List<StackTraceElement> frames = relevant(stack);
    for (int i = 0; i < frames.size(); i++) {
      // Both ends matter: where it was thrown, and where the user's code began.
      if (i < MAX_FRAMES / 2 || i >= frames.size() - MAX_FRAMES / 2) {
        text.append(indent + "\tat " + describe(frames.get(i)) + "\n");
      } else if (i == MAX_FRAMES / 2) {
        text.append(indent + "\t... " + (frames.size() - MAX_FRAMES) + " more\n");
      }
    }
  }

  private static List<StackTraceElement> relevant(StackTraceElement[] frames) {
    int end = frames.length;
    while (end > 0 && !isUsers(frames[end - 1])) {
      end--;
    }
    return Arrays.stream(frames, 0, end == 0 ? frames.length : end)
        .filter(
            frame -> isUsers(frame) || OURS.stream().noneMatch(frame.getClassName()::startsWith))
        .toList();
  }

  private static boolean isUsers(StackTraceElement frame) {
    return PayloadClassLoader.NAME.equals(frame.getClassLoaderName());
  }

  /** Without the class loader and the module. */
  private static StackTraceElement describe(StackTraceElement frame) {
    return new StackTraceElement(
        frame.getClassName(), frame.getMethodName(), frame.getFileName(), frame.getLineNumber());
  }
}
