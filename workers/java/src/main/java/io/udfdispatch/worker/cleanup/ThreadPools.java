package io.udfdispatch.worker.cleanup;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;

/**
 * Finds and ends the executor or timer that a thread works for. Such a thread ignores interrupts.
 *
 * <p>On a JDK that lacks one of these fields, the thread stays, and the worker is retired.
 */
final class ThreadPools {
  private static final String EXECUTOR_TASK = "java.util.concurrent.ThreadPoolExecutor$Worker";
  private static final String TIMER_THREAD = "java.util.TimerThread";

  private ThreadPools() {}

  static boolean isPooled(Thread thread) {
    return isTimer(thread) || executorOf(thread).isPresent();
  }

  /** Whether the thread works for an executor or a timer that has this owner. */
  static boolean worksFor(PoolOwner owner, Thread thread) {
    Optional<PoolOwner> actual =
        isTimer(thread) ? Optional.of(ownerOfTimer(thread)) : executorOf(thread).map(PoolOwner::of);
    return actual.equals(Optional.of(owner));
  }

  /** A timer has no thread factory, so its tasks must tell. */
  private static PoolOwner ownerOfTimer(Thread thread) {
    boolean hasOnlyTasksOfFunctions =
        JdkFields.read("queue", thread).flatMap(queue -> JdkFields.read("queue", queue)).stream()
            .flatMap(tasks -> Arrays.stream((Object[]) tasks))
            .filter(Objects::nonNull)
            .allMatch(PoolOwner::isFunctionCode);
    return hasOnlyTasksOfFunctions ? PoolOwner.FUNCTION : PoolOwner.UNKNOWN;
  }

  /**
   * Whether the thread's executor has tasks that run or wait. A scheduled executor does not count,
   * since a periodic task can keep it busy until it is shut down.
   */
  static boolean hasBusyExecutor(Thread thread) {
    return executorOf(thread).orElse(null) instanceof ThreadPoolExecutor pool
        && !(pool instanceof ScheduledThreadPoolExecutor)
        && (!pool.getQueue().isEmpty() || pool.getActiveCount() > 0);
  }

  /** Has the thread's pool, which must be a function's, end after the tasks that are due by now. */
  static void shutDown(Thread thread) {
    if (isTimer(thread)) {
      JdkFields.read("queue", thread).ifPresent(queue -> cancelTimer(thread, queue));
    }
    executorOf(thread).ifPresent(ThreadPools::shutDown);
  }

  private static void shutDown(ExecutorService executor) {
    if (executor instanceof ScheduledThreadPoolExecutor scheduled) {
      scheduled.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
      scheduled.setContinueExistingPeriodicTasksAfterShutdownPolicy(false);
    }
    if (!executor.isShutdown()) {
      executor.shutdown();
    }
  }

  /** If the thread's executor is a function's, drops its tasks and interrupts its threads. */
  static void shutDownNow(Thread thread) {
    if (worksFor(PoolOwner.FUNCTION, thread)) {
      executorOf(thread).ifPresent(ExecutorService::shutdownNow);
    }
  }

  private static Optional<ExecutorService> executorOf(Thread thread) {
    if (thread instanceof ForkJoinWorkerThread worker) {
      return Optional.of(worker.getPool());
    }
    // The first field is Java 17's, and the second that of later versions.
    return JdkFields.read(Thread.class, "target", thread)
        .or(
            () ->
                JdkFields.read(Thread.class, "holder", thread)
                    .flatMap(holder -> JdkFields.read("task", holder)))
        .filter(task -> task.getClass().getName().equals(EXECUTOR_TASK))
        .flatMap(task -> JdkFields.read("this$0", task))
        .map(ExecutorService.class::cast);
  }

  /** Does what {@link java.util.Timer#cancel} does. */
  private static void cancelTimer(Thread thread, Object queue) {
    try {
      Field isOpen = thread.getClass().getDeclaredField("newTasksMayBeScheduled");
      Method clear = queue.getClass().getDeclaredMethod("clear");
      isOpen.setAccessible(true);
      clear.setAccessible(true);
      synchronized (queue) {
        isOpen.setBoolean(thread, false);
        clear.invoke(queue);
        queue.notifyAll();
      }
    } catch (ReflectiveOperationException | RuntimeException e) {
      // The thread stays, and is reported.
    }
  }

  private static boolean isTimer(Thread thread) {
    return thread.getClass().getName().equals(TIMER_THREAD);
  }
}
