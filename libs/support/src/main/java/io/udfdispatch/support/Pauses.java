package io.udfdispatch.support;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

/**
 * Finds the time in which this JVM did not run, as after SIGSTOP or in a long garbage collection.
 * The system's clock goes on in a pause, but no time-out may count it: the host could not have seen
 * an answer.
 *
 * <p>Whoever waits reads the clock in short steps. A much longer gap between two readings is a
 * pause.
 */
final class Pauses {
  /** The longest that a waiting thread may sleep between two readings of the clock. */
  static final long STEP_NANOS = MILLISECONDS.toNanos(100);

  /** A busy machine wakes a thread late, which is not yet a pause. */
  private static final long LONGEST_GAP_NANOS = 3 * STEP_NANOS;

  private Pauses() {}

  /** The pause in the gap between two readings. One step always counts, so every wait ends. */
  static long within(long gapNanos) {
    return gapNanos > LONGEST_GAP_NANOS ? gapNanos - STEP_NANOS : 0;
  }
}
