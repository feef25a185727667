package io.udfdispatch.support;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;

/**
 * One time budget for a series of waits that must run their course, as in teardown. An interrupt
 * does not cut a wait short, and the thread's flag is set again afterwards.
 */
public final class Deadline {
  private final long endNanos;

  private Deadline(long endNanos) {
    this.endNanos = endNanos;
  }

  /** A limit beyond 292 years is cut to that. The sum may wrap, since only differences are used. */
  public static Deadline after(Duration limit) {
    return new Deadline(System.nanoTime() + NANOSECONDS.convert(limit));
  }

  public boolean hasPassed() {
    return endNanos - System.nanoTime() <= 0;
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
        long left = endNanos - System.nanoTime();
        try {
          if (wait.atMost(Math.max(left, 0))) {
            return true;
          }
        } catch (InterruptedException e) {
          interrupted = true;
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
