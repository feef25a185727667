package io.udfdispatch.support;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The real clock, without the {@link Pauses} that happen while a task is waiting. Its thread exists
 * only while there is something to time.
 */
public final class SystemTimer implements Timer, AutoCloseable {
  private static final Duration THREAD_LINGER = Duration.ofSeconds(1);

  private final LongSupplier nanoTime;
  private final ScheduledThreadPoolExecutor executor;

  // Guarded by this.
  private long lastReading;
  private long elapsedNanos;
  private boolean ticking;

  /** The thread is one of {@code threads}, whose owner waits for it after closing the timer. */
  public SystemTimer(Threads threads) {
    this(threads, System::nanoTime);
  }

  SystemTimer(Threads threads, LongSupplier nanoTime) {
    this.nanoTime = nanoTime;
    lastReading = nanoTime.getAsLong();
    executor = new ScheduledThreadPoolExecutor(1, task -> threads.create("timer", task));
    executor.setKeepAliveTime(THREAD_LINGER.toNanos(), NANOSECONDS);
    executor.allowCoreThreadTimeOut(true);
    executor.setRemoveOnCancelPolicy(true);
    executor.setRejectedExecutionHandler((task, closed) -> {});
  }

  @Override
  public synchronized Timeout schedule(Duration delay, Runnable task) {
    long nanos = Math.max(NANOSECONDS.convert(delay), 0);
    ScheduledTask timeout = new ScheduledTask(read() + nanos, task);
    timeout.runAfter(nanos);
    if (nanos > 0 && !ticking) {
      tickWhileTasksWait();
    }
    return timeout;
  }

  @Override
  public synchronized Duration now() {
    return Duration.ofNanos(read());
  }

  private long read() {
    long reading = nanoTime.getAsLong();
    long gap = reading - lastReading;
    lastReading = reading;
    elapsedNanos += ticking ? gap - Pauses.within(gap) : gap;
    return elapsedNanos;
  }

  private synchronized void tickWhileTasksWait() {
    read();
    ticking = !executor.getQueue().isEmpty();
    if (ticking) {
      var unused = executor.schedule(this::tickWhileTasksWait, Pauses.STEP_NANOS, NANOSECONDS);
    }
  }

  /** Drops all tasks, and any that are scheduled later. */
  @Override
  public void close() {
    executor.shutdownNow();
  }

  /** If a pause has used up part of its delay, it is scheduled again. Guarded by the timer. */
  private final class ScheduledTask implements Timeout {
    /** May have wrapped, since only differences are used. */
    private final long dueNanos;

    private final Runnable task;

    /** Null once it is cancelled. */
    private @Nullable Future<?> scheduled;

    ScheduledTask(long dueNanos, Runnable task) {
      this.dueNanos = dueNanos;
      this.task = task;
    }

    void runAfter(long nanos) {
      scheduled = executor.schedule(this::runIfDue, nanos, NANOSECONDS);
    }

    private void runIfDue() {
      synchronized (SystemTimer.this) {
        if (scheduled == null) {
          return;
        }
        long left = dueNanos - read();
        if (left > 0) {
          runAfter(left);
          return;
        }
      }
      Threads.runAndReportFailure(task);
    }

    @Override
    public void cancel() {
      synchronized (SystemTimer.this) {
        if (scheduled != null) {
          scheduled.cancel(false);
          scheduled = null;
        }
      }
    }
  }
}
