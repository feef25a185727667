package io.udfdispatch.support;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;

/**
 * One time budget for a series of waits that must run their course, as in teardown. An interrupt
 * does not cut a wait short, and the thread's flag is set again afterwards. {@link Pauses} during a
 * wait do not count.
 */
public final class Deadline {
  private final LongSupplier nanoTime;
  private final AtomicLong endNanos;

  Deadline(Duration limit, LongSupplier nanoTime) {
    this.nanoTime = nanoTime;
    endNanos = new AtomicLong(nanoTime.getAsLong() + NANOSECONDS.convert(limit));
  }

  /** A limit beyond 292 years is cut to that. The sum may wrap, since only differences are used. */
  public static Deadline after(Duration limit) {
    return new Deadline(limit, System::nanoTime);
  }

  public boolean hasPassed() {
    return endNanos.get() - nanoTime.getAsLong() <= 0;
  }

  /** A wait that says whether what it waited for has happened. */
  @FunctionalInterface
  public interface Wait {
    boolean atMost(long nanos) throws InterruptedException;
  }

  /** Repeats the wait until it succeeds, or returns false when the time is up. */
  public boolean await(Wait wait) {
    boolean interrupted = Thread.interrupted();
    try {
      while (true) {
        long start = nanoTime.getAsLong();
        long left = endNanos.get() - start;
        try {
          if (wait.atMost(Math.min(Math.max(left, 0), Pauses.STEP_NANOS))) {
            return true;
          }
        } catch (InterruptedException e) {
          interrupted = true;
        } finally {
          endNanos.addAndGet(Pauses.within(nanoTime.getAsLong() - start));
        }
        if (left <= 0) {
          return false;
        }
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** Returns whether the future completed in time, normally or not. */
  public boolean await(Future<?> future) {
    return await(
        nanos -> {
          try {
            future.get(nanos, NANOSECONDS);
            return true;
          } catch (ExecutionException | CancellationException | TimeoutException e) {
            return future.isDone();
          }
        });
  }

  /** Returns whether the thread ended in time. */
  public boolean join(Thread thread) {
    return await(
        nanos -> {
          NANOSECONDS.timedJoin(thread, nanos);
          return !thread.isAlive();
        });
  }
}
