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
    Alarm alarm = new Alarm(read() + nanos, task);
    alarm.setFor(nanos);
    if (nanos > 0 && !ticking) {
      tickWhileTasksWait();
    }
    return alarm;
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

  /** A task that waits again if a pause has made it early. Guarded by the timer. */
  private final class Alarm implements Timeout {
    /** May have wrapped, since only differences are used. */
    private final long dueNanos;

    private final Runnable task;

    /** Null once it is cancelled. */
    private @Nullable Future<?> scheduled;

    Alarm(long dueNanos, Runnable task) {
      this.dueNanos = dueNanos;
      this.task = task;
    }

    void setFor(long nanos) {
      scheduled = executor.schedule(this::ring, nanos, NANOSECONDS);
    }

    private void ring() {
      synchronized (SystemTimer.this) {
        if (scheduled == null) {
          return;
        }
        long left = dueNanos - read();
        if (left > 0) {
          setFor(left);
          return;
        }
      }
      Threads.runLoudly(task);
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
