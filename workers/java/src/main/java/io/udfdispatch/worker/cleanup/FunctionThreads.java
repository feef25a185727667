package io.udfdispatch.worker.cleanup;

import static java.util.function.Predicate.not;

import io.udfdispatch.support.Deadline;
import io.udfdispatch.support.Words;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Ends the threads of one function, in the order in which a program's end does. */
final class FunctionThreads {
  /** For each step in which the function's code may still be saving its work. */
  private static final Duration WORK_TIME = Duration.ofSeconds(5);

  /** The three steps after a cancel must fit the 2 s that a host waits by default. */
  private static final Duration SHORT_TIME = Duration.ofMillis(300);

  private static final Duration POLL = Duration.ofMillis(10);

  /** The JDK starts these on first use, and keeps them for all callers. */
  private static final Set<String> JDK_THREADS =
      Set.of("CompletableFutureDelayScheduler", "ForkJoinPool.commonPool-delayScheduler");

  private final Supplier<List<Thread>> threads;
  private final BooleanSupplier isStopped;

  /** {@code threads} gives those of the function's threads that are alive at that moment. */
  FunctionThreads(Supplier<List<Thread>> threads, BooleanSupplier isStopped) {
    this.threads = threads;
    this.isStopped = isStopped;
  }

  /** The group's live threads, without those of the JDK's shared pools. */
  static List<Thread> startedByFunctions(ThreadGroup group) {
    Thread[] found = new Thread[2 * group.activeCount() + 8];
    return Arrays.stream(found, 0, group.enumerate(found))
        .filter(not(FunctionThreads::isShared))
        .toList();
  }

  private static boolean isShared(Thread thread) {
    return JDK_THREADS.contains(thread.getName())
        || (thread instanceof ForkJoinWorkerThread worker
            && worker.getPool() == ForkJoinPool.commonPool());
  }

  /** Threads that ignore all of this are still alive afterwards. */
  void end(Supplier<List<Thread>> shutdownHooks) {
    await(WORK_TIME, thread -> !thread.isDaemon() && !ThreadPools.isPooled(thread));

    List<Thread> hooks = shutdownHooks.get();
    hooks.forEach(ExitActions::runNow);
    await(WORK_TIME, hooks::contains);

    // Only now, since a hook may give a pool its last task. Tasks that are queued still run.
    threads.get().forEach(ThreadPools::cancelTimer);
    threads.get().stream()
        .flatMap(thread -> ThreadPools.executorOf(thread).stream())
        .distinct()
        .forEach(ExecutorService::shutdown);
    await(WORK_TIME, ThreadPools::isPooled);

    for (Thread thread : threads.get()) {
      if (!thread.isDaemon() && !isStopped.getAsBoolean()) {
        System.err.printf(
            "udf-worker: the thread \"%s\" is interrupted, since it still runs %s after its function ended. Wait for it or stop it in close().%n",
            thread.getName(), Words.duration(WORK_TIME));
      }
      thread.interrupt();
    }
    await(SHORT_TIME, thread -> true);
  }

  private void await(Duration limit, Predicate<Thread> wanted) {
    Deadline deadline = Deadline.after(limit);
    Deadline afterStop = Deadline.after(SHORT_TIME);
    while (!deadline.hasPassed() && !(afterStop.hasPassed() && isStopped.getAsBoolean())) {
      List<Thread> alive = threads.get().stream().filter(wanted).toList();
      if (alive.isEmpty()) {
        return;
      }
      Deadline.after(POLL).join(alive.get(0));
    }
  }
}
