package io.udfdispatch.functions.calls;

import io.udfdispatch.functions.calls.Terms.Batching;
import java.time.Duration;

/**
 * How many calls may travel together. Each waits for the whole batch, so the limit follows the time
 * that batches take. Not thread-safe.
 */
final class BatchLimit {
  static final int MOST_CALLS = 4096;

  /** Leaves room under the 4 MiB that a stock gRPC server takes. A larger call goes alone. */
  static final long MOST_BYTES = 2 << 20;

  /** Beside this, the messages cost next to nothing. Longer work is better spread over workers. */
  private static final Duration IN_TURN_BUDGET = Duration.ofMillis(5);

  private static final int BUDGETS_IN_TIMEOUT = 4;
  private static final int FIRST_AT_ONCE = 64;
  private static final int GROWTH = 4;

  private final long budgetNanos;
  private final int most;
  private int calls;

  BatchLimit(Batching batching, Duration timeout) {
    boolean isAtOnce = batching == Batching.AT_ONCE;
    budgetNanos = (isAtOnce ? timeout.dividedBy(BUDGETS_IN_TIMEOUT) : IN_TURN_BUDGET).toNanos();
    most = batching == Batching.NONE ? 1 : MOST_CALLS;
    calls = isAtOnce ? FIRST_AT_ONCE : 1;
  }

  int calls() {
    return calls;
  }

  void learn(int size, long nanos) {
    double fitting = (double) size * budgetNanos / Math.max(nanos, 1);
    // A small batch is mostly fixed cost, and so is no reason to lower the limit unless it is slow.
    double next = nanos > budgetNanos ? fitting : Math.max(calls, Math.min(fitting, GROWTH * size));
    calls = (int) Math.max(1, Math.min(most, next));
  }
}
