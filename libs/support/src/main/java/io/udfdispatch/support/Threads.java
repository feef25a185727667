package io.udfdispatch.support;

import java.security.AccessController;
import java.security.PrivilegedAction;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.FutureTask;
import org.slf4j.LoggerFactory;

/**
 * One component's threads: named daemons that it can wait for.
 *
 * <p>A thread that has ended refers to no bundle, since other code may keep the Thread object.
 * Felix keeps it for ever when the thread has lost a race to define a class.
 */
public final class Threads {
  private static final Duration STOP_WAIT = Duration.ofSeconds(10);

  private final String prefix;
  private final Set<Thread> threads = ConcurrentHashMap.newKeySet();

  /** Each thread's name starts with {@code udf-OWNER-}. */
  public Threads(String owner) {
    prefix = "udf-" + owner + "-";
  }

  /** Runs a task on a new thread. */
  public Thread start(String name, Runnable task) {
    Thread thread = create(name, task);
    thread.start();
    return thread;
  }

  /** A thread that has not been started, as an executor needs. */
  public Thread create(String name, Runnable task) {
    // From Java 19 on a thread keeps its task, but a FutureTask drops ours once it has run.
    Runnable once = new FutureTask<>(() -> runToEnd(task), true);
    // Inherit neither thread-locals nor a class loader from whichever caller got here first.
    Thread thread = withoutCallers(() -> new Thread(null, once, prefix + name, 0, false));
    thread.setContextClassLoader(Threads.class.getClassLoader());
    thread.setDaemon(true);
    threads.removeIf(old -> old.getState() == Thread.State.TERMINATED);
    threads.add(thread);
    return thread;
  }

  private static void runToEnd(Runnable task) {
    runAndReportFailure(task);
    Thread.currentThread().setContextClassLoader(null);
  }

  /** For a task inside a future that nobody reads, where its exception would be lost. */
  static void runAndReportFailure(Runnable task) {
    try {
      task.run();
    } catch (RuntimeException | Error e) {
      Thread thread = Thread.currentThread();
      thread.getUncaughtExceptionHandler().uncaughtException(thread, e);
    }
  }

  /** Before Java 24, a new thread keeps the class loader of every frame on its creator's stack. */
  @SuppressWarnings("removal")
  private static Thread withoutCallers(PrivilegedAction<Thread> creation) {
    return AccessController.doPrivileged(creation);
  }

  /** Waits for every thread to end, and returns the names of those that did not in time. */
  public List<String> awaitEnd(Duration limit) {
    Deadline deadline = Deadline.after(limit);
    return List.copyOf(threads).stream()
        .filter(thread -> !deadline.join(thread))
        .map(Thread::getName)
        .toList();
  }

  /** For a component that stops: waits briefly for its threads, and logs those that are left. */
  public void awaitEnd() {
    for (String name : awaitEnd(STOP_WAIT)) {
      LoggerFactory.getLogger(Threads.class).warn("The thread {} has not ended.", name);
    }
  }
}
