package io.udfdispatch.shuffle.service.component;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.udfdispatch.support.Threads;
import io.udfdispatch.support.Words;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeoutException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The one thread that starts, changes and stops the service. On a caller's thread, Netty would
 * leave thread-locals that pin this bundle's class loader.
 */
final class ControlThread implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ControlThread.class);
  private static final Duration TIME_LIMIT = Duration.ofMinutes(1);

  private final ScheduledExecutorService thread;

  ControlThread(Threads threads) {
    thread = Executors.newSingleThreadScheduledExecutor(task -> threads.create("control", task));
  }

  /** Waits for the task, so no more are queued than there are callers. */
  <T> T call(Callable<T> task) {
    try {
      return thread.submit(task).get(TIME_LIMIT.toNanos(), NANOSECONDS);
    } catch (ExecutionException e) {
      throw new IllegalStateException("The shuffle service failed: " + e.getCause(), e.getCause());
    } catch (TimeoutException e) {
      throw new IllegalStateException(
          "The shuffle service is still at work after " + Words.duration(TIME_LIMIT) + ".", e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("The wait for the shuffle service was interrupted.", e);
    }
  }

  /** Like {@link #call}. */
  void run(Runnable task) {
    call(Executors.callable(task, true));
  }

  void repeat(Duration interval, Runnable task) {
    Runnable logging =
        () -> {
          try {
            task.run();
          } catch (RuntimeException e) {
            LOG.warn("The shuffle service's housekeeping failed.", e);
          }
        };
    long nanos = interval.toNanos();
    var unused = thread.scheduleWithFixedDelay(logging, nanos, nanos, NANOSECONDS);
  }

  /** What has been queued still runs. */
  @Override
  public void close() {
    thread.shutdown();
  }
}
