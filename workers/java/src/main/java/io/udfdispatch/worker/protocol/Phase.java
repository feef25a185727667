package io.udfdispatch.worker.protocol;

/** Where a session stands. It only ever moves down this list, and may skip. */
enum Phase {
  AWAITING_INIT("before Init"),
  AWAITING_CHUNKS("before the last PayloadChunk"),
  LOADING("before InitResponse"),
  STREAMING("after InitResponse"),

  /** FinishResponse follows when the function ends. */
  DRAINING("after Finish"),

  /** An error was sent. What is still in flight is discarded, until the engine's Cancel. */
  FAILED("after an error"),

  /** CancelResponse follows when the function has cleaned up. */
  CANCELLING("after Cancel"),

  ENDED("after the end");

  /** For an error about a message that is out of place. */
  final String when;

  Phase(String when) {
    this.when = when;
  }

  boolean isBefore(Phase other) {
    return compareTo(other) < 0;
  }

  boolean isStopped() {
    return !isBefore(FAILED);
  }
}
