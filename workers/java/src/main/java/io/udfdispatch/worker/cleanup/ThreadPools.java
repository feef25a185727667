package io.udfdispatch.worker.cleanup;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ForkJoinWorkerThread;

/**
 * Finds the executor or timer that a thread works for. Such a thread ignores interrupts.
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

  static Optional<ExecutorService> executorOf(Thread thread) {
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

  /** Does what {@link java.util.Timer#cancel} does, if this is a timer's thread. */
  static void cancelTimer(Thread thread) {
    if (isTimer(thread)) {
      JdkFields.read("queue", thread).ifPresent(queue -> cancelTimer(thread, queue));
    }
  }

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
