package io.udfdispatch.functions.calls;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.Condition;

/** A conversation as the {@link CallQueue} knows it. The queue's lock guards the fields. */
final class Seat {
  /**
   * An open session keeps its worker from other scopes, and holds up a dispatcher that is being
   * replaced. A new one costs under a millisecond, so each ends this soon, busy or not.
   */
  private static final long LIFETIME_NANOS = Duration.ofMillis(250).toNanos();

  final Conversation conversation;

  /** Wakes the lane that owns it. */
  final Condition changed;

  private final long endNanos = System.nanoTime() + LIFETIME_NANOS;

  /** The calls of its batch that have no answer yet. Empty between batches. */
  List<Call> running = List.of();

  int batchSize;
  long batchStartNanos;

  /** Whether the batch that ran last was one call, and took so little that a hand-over counts. */
  boolean suitsLoneCaller;

  /** Whether nobody waits for its batch any more, so that it is being stopped. */
  boolean isAbandoned;

  /** Whether its lane sleeps without a limit, until a lone caller gives the seat back. */
  boolean isAwaitingBorrower;

  Seat(Conversation conversation, Condition changed) {
    this.conversation = conversation;
    this.changed = changed;
  }

  /** Zero or less once it takes no further batch. For the time between batches. */
  long nanosLeft(long nowNanos) {
    return isAbandoned || conversation.isSpent() ? 0 : endNanos - nowNanos;
  }
}
