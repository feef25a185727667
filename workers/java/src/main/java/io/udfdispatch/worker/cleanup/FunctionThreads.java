package io.udfdispatch.worker.cleanup;

import static java.util.function.Predicate.not;

import io.udfdispatch.support.Deadline;
import io.udfdispatch.support.Words;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Ends the threads of one function, in the order in which a program's end does. */
final class FunctionThreads {
  /** For threads and for shutdown hooks, which may still be saving the function's work. */
  private static final Duration WORK_TIME = Duration.ofSeconds(5);

  /** The four waits after a cancel must fit the 2 s that a host waits by default. */
  private static final Duration SHORT_TIME = Duration.ofMillis(300);

  private static final Duration POLL = Duration.ofMillis(10);

  /** The JDK starts this on first use, and keeps it for all callers. */
  private static final String JDK_THREAD = "ForkJoinPool.commonPool-delayScheduler";

  private final Supplier<List<Thread>> threads;
  private final BooleanSupplier isStopped;
  private final Deadline silence = Deadline.after(WORK_TIME);
  private boolean hasExplainedWait;

  /** {@code threads} gives those of the function's threads that are alive at that moment. */
  FunctionThreads(Supplier<List<Thread>> threads, BooleanSupplier isStopped) {
    this.threads = threads;
    this.isStopped = isStopped;
  }

  /** The group's live threads, without those of the JDK's shared pools. */
  static List<Thread> startedByFunctions(ThreadGroup group) {
    return liveIn(group).stream().filter(not(FunctionThreads::isShared)).toList();
  }

  static List<Thread> liveIn(ThreadGroup group) {
    Thread[] found = new Thread[2 * group.activeCount() + 8];
    return Arrays.asList(found).subList(0, group.enumerate(found));
  }

  private static boolean isShared(Thread thread) {
    return thread.getName().equals(JDK_THREAD) || ThreadPools.worksFor(PoolOwner.JDK, thread);
  }

  /** Threads that ignore all of this are still alive afterwards. */
  void end(Supplier<List<Thread>> shutdownHooks) {
    await(WORK_TIME, thread -> !thread.isDaemon() && !ThreadPools.isPooled(thread));

    List<Thread> hooks = shutdownHooks.get();
    if (!hooks.isEmpty()) {
      // A hook may close a file that a task still writes to. But a task may also wait for a hook.
      Deadline limit = Deadline.after(WORK_TIME);
      awaitIdlePools(() -> isStopped.getAsBoolean() || limit.hasPassed());
    }
    hooks.forEach(ExitActions::runNow);
    // A hook may wait for a pool's tasks, and it may give a pool its last task.
    awaitIdlePools(isStopped);
    await(WORK_TIME, hooks::contains);
    awaitIdlePools(isStopped);

    shutDownPools();
    interruptTheRest();
  }

  /** A task may submit further tasks, which a pool would reject once it is shut down. */
  private void awaitIdlePools(BooleanSupplier givesUp) {
    // A pool looks idle for a moment while a thread takes a task, so one look is not enough.
    int idleLooks = 0;
    while (idleLooks < 2 && !givesUp.getAsBoolean()) {
      List<Thread> pooled = alive(thread -> !thread.isDaemon() && ThreadPools.isPooled(thread));
      if (pooled.isEmpty()) {
        return;
      }
      Optional<Thread> busy = pooled.stream().filter(ThreadPools::hasBusyExecutor).findFirst();
      busy.ifPresent(this::explainLongWait);
      idleLooks = busy.isPresent() ? 0 : idleLooks + 1;
      Deadline.after(POLL).join(pooled.get(0));
    }
  }

  /** Waits without a limit for pools that are not daemons, unless the session is stopped. */
  private void shutDownPools() {
    Deadline shortWait = Deadline.after(SHORT_TIME);
    while (true) {
      List<Thread> pooled = alive(thread -> ThreadPools.worksFor(PoolOwner.FUNCTION, thread));
      // In each round, since a last task may have made another pool.
      pooled.forEach(ThreadPools::shutDown);
      Optional<Thread> needed =
          pooled.stream()
              .filter(thread -> !thread.isDaemon() && !isStopped.getAsBoolean())
              .findFirst();
      if (pooled.isEmpty() || (needed.isEmpty() && shortWait.hasPassed())) {
        return;
      }
      if (shortWait.hasPassed()) {
        needed.ifPresent(this::explainLongWait);
      }
      Deadline.after(POLL).join(pooled.get(0));
    }
  }

  private void explainLongWait(Thread thread) {
    if (silence.hasPassed() && !hasExplainedWait) {
      hasExplainedWait = true;
      System.err.printf(
          "udf-worker: the session waits for the tasks of the thread \"%s\", whose function has ended. If they need not finish, call shutdownNow() in close().%n",
          thread.getName());
    }
  }

  /** Not the threads of a pool whose owner is unknown, since they may work for other functions. */
  private void interruptTheRest() {
    Predicate<Thread> isFunctions = thread -> !ThreadPools.worksFor(PoolOwner.UNKNOWN, thread);
    for (Thread thread : alive(isFunctions)) {
      if (!thread.isDaemon() && !isStopped.getAsBoolean()) {
        System.err.printf(
            "udf-worker: the thread \"%s\" is interrupted, since it still runs %s after its function ended. Wait for it or stop it in close().%n",
            thread.getName(), Words.duration(WORK_TIME));
      }
      ThreadPools.shutDownNow(thread);
      thread.interrupt();
    }
    await(SHORT_TIME, isFunctions);
  }

  private List<Thread> alive(Predicate<Thread> wanted) {
    return threads.get().stream().filter(wanted).toList();
  }

  private void await(Duration limit, Predicate<Thread> wanted) {
    Deadline deadline = Deadline.after(limit);
    Deadline afterStop = Deadline.after(SHORT_TIME);
    while (!deadline.hasPassed() && !(afterStop.hasPassed() && isStopped.getAsBoolean())) {
      List<Thread> alive = alive(wanted);
      if (alive.isEmpty()) {
        return;
      }
      Deadline.after(POLL).join(alive.get(0));
    }
  }
}
