package io.udfdispatch.worker.cleanup;

import java.io.File;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What functions have asked the JVM to do at its exit. */
final class ExitActions {
  // The JDK guards each list with the lock of the class that holds it.
  private static final Optional<Class<?>> HOOKS =
      JdkFields.findClass("java.lang.ApplicationShutdownHooks");
  private static final Optional<Class<?>> FILES = JdkFields.findClass("java.io.DeleteOnExitHook");

  private ExitActions() {}

  /** The hooks that threads of this group have made, without the JDK's own. */
  static List<Thread> shutdownHooks(ThreadGroup group) {
    return HOOKS.map(ExitActions::allHooks).orElse(List.of()).stream()
        .filter(hook -> group.parentOf(hook.getThreadGroup()))
        .filter(hook -> hook.getClass() == Thread.class || !hook.getClass().getModule().isNamed())
        .toList();
  }

  private static List<Thread> allHooks(Class<?> holder) {
    synchronized (holder) {
      return JdkFields.read(holder, "hooks", null).stream()
          .flatMap(hooks -> ((Map<?, ?>) hooks).keySet().stream())
          .map(Thread.class::cast)
          .toList();
    }
  }

  /** Starts a shutdown hook, and sees to it that the JVM does not start it again. */
  static void runNow(Thread hook) {
    try {
      if (Runtime.getRuntime().removeShutdownHook(hook)) {
        hook.start();
      }
    } catch (IllegalStateException | IllegalThreadStateException e) {
      // The JVM is exiting and runs the hook itself, or the function has started it.
    }
  }

  /** Deletes the files of {@link File#deleteOnExit}, the newest first, as the JVM would. */
  static void deleteFiles() {
    List<Object> paths = FILES.map(ExitActions::takePaths).orElseGet(ArrayList::new);
    Collections.reverse(paths);
    paths.forEach(path -> new File(path.toString()).delete());
  }

  private static List<Object> takePaths(Class<?> holder) {
    List<Object> taken = new ArrayList<>();
    synchronized (holder) {
      if (JdkFields.read(holder, "files", null).orElse(null) instanceof Collection<?> paths) {
        taken.addAll(paths);
        paths.clear();
      }
    }
    return taken;
  }
}
