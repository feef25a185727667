package io.udfdispatch.manager.session;

/** Counts the bytes queued in one direction. There is always room for a first message. */
final class ByteBudget {
  /** Charged for each message, so that a flood of tiny ones is bounded too. */
  private static final int MESSAGE_OVERHEAD = 256;

  private long limit;
  private long used;

  ByteBudget(long limit) {
    this.limit = limit;
  }

  void lowerTo(long most) {
    limit = Math.max(Math.min(limit, most), 1);
  }

  boolean hasRoom() {
    return used < limit;
  }

  void charge(int bytes) {
    used += (long) bytes + MESSAGE_OVERHEAD;
  }

  void clear() {
    used = 0;
  }

  void refund(int bytes) {
    used -= (long) bytes + MESSAGE_OVERHEAD;
  }
}
