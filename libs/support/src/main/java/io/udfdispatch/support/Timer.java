package io.udfdispatch.support;

import java.time.Duration;

/** The clock behind every time-out, so that a test can move it by hand. */
public interface Timer {
  /** Runs a task after a delay, never on the calling thread. The task must not block. */
  Timeout schedule(Duration delay, Runnable task);

  /** The time since an arbitrary origin. Only differences mean anything. */
  Duration now();

  /** A scheduled task. */
  @FunctionalInterface
  interface Timeout {
    /** A time-out that was never set. */
    Timeout NONE = () -> {};

    /** Drops the task. One that is already due may still run, so tasks check that they apply. */
    void cancel();
  }
}
