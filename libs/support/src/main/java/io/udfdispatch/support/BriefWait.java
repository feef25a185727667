package io.udfdispatch.support;

import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;

/**
 * Spins for a moment before a thread goes to sleep. Waking a thread on an idle processor costs more
 * than the answer to a small batch does.
 *
 * <p>Each wait that times out doubles the number of waits that are then skipped, so slow work and
 * busy machines spend almost no time here. For one thread at a time.
 */
public final class BriefWait {
  private static final long LIMIT_NANOS = 250_000;
  private static final int MOST_SKIPPED = 1024;

  private final LongSupplier nanoTime;
  private int backoff;
  private int toSkip;

  public BriefWait() {
    this(System::nanoTime);
  }

  BriefWait(LongSupplier nanoTime) {
    this.nanoTime = nanoTime;
  }

  /** Returns when the condition holds, or else after 250 microseconds. The caller holds no lock. */
  @SuppressWarnings("ThreadPriorityCheck") // Only speed depends on what the scheduler does.
  public void until(BooleanSupplier condition) {
    if (condition.getAsBoolean()) {
      return;
    }
    if (toSkip > 0) {
      toSkip--;
      return;
    }
    long start = nanoTime.getAsLong();
    do {
      // The thread that will make the condition true may need this processor.
      Thread.yield();
      if (nanoTime.getAsLong() - start > LIMIT_NANOS) {
        backoff = Math.min(MOST_SKIPPED, 2 * backoff + 1);
        toSkip = backoff;
        return;
      }
    } while (!condition.getAsBoolean());
    backoff /= 2;
  }
}
