package io.udfdispatch.cli.log;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.event.Level;

/** The log of a command that does one job: what workers print, and warnings, on stderr. */
public final class ConsoleLog implements LogProvider.Output {
  /** Its arguments are a worker's id, its scope and one line that it printed. */
  private static final String WORKER_OUTPUT = "io.udfdispatch.worker.output";

  /** Its arguments are the command's role and one line that it printed. */
  private static final String ENVIRONMENT_OUTPUT = "io.udfdispatch.environment.output";

  /** The platform also throws what this logs, and the command reports that exception. */
  private static final String REFUSED_SETTINGS = "io.udfdispatch.settings";

  private static final int REMEMBERED_LINES = 200;
  private static final Deque<String> SHOWN = new ArrayDeque<>();
  private static volatile boolean warningsSilenced;

  /** The lines of a worker's output that have not been on the screen lately. */
  public static String withoutShownLines(String output) {
    synchronized (SHOWN) {
      return output.lines().filter(line -> !SHOWN.contains(line)).collect(Collectors.joining("\n"));
    }
  }

  /** Ctrl-C ends the workers too, and the user needs no warning about that. */
  public static void silenceWarnings() {
    warningsSilenced = true;
  }

  @Override
  public boolean isEnabled(String logger, Level level) {
    return switch (level) {
      case TRACE, DEBUG -> false;
      case INFO -> logger.equals(WORKER_OUTPUT) || logger.equals(ENVIRONMENT_OUTPUT);
      case WARN -> !warningsSilenced;
      case ERROR -> !warningsSilenced && !logger.equals(REFUSED_SETTINGS);
    };
  }

  @Override
  public void print(
      String logger, Level level, String message, Object[] arguments, @Nullable Throwable cause) {
    String line =
        level == Level.INFO && arguments.length > 0
            ? String.valueOf(arguments[arguments.length - 1])
            : "udf: warning: " + message + (cause == null ? "" : " (" + cause + ")");
    synchronized (SHOWN) {
      if (SHOWN.size() == REMEMBERED_LINES) {
        SHOWN.removeFirst();
      }
      SHOWN.addLast(line);
    }
    ProgressBar.above(() -> System.err.println(line));
  }
}
