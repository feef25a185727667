package io.udfdispatch.conformance.wire;

/**
 * A stream of frames. The worker gets its credit back as its batches are asked for. What is sent
 * after the stream's end is written all the same, for the worker to ignore.
 */
public interface FramedCall extends Call {
  /** Either side must give credit back when it owes this much. */
  int MOST_SAVED_UP = 1 << 20;

  int id();

  /** Whether the worker may send a batch. */
  boolean workerHasCredit();

  /** The credit that the worker has not given back. */
  long workerOwes();

  /** Whether an error, a terminator or the end has come, asked for or not. */
  boolean isOutputOver();

  /** How many frames the worker has sent, even after a reset or, but for CREDIT, its END. */
  long framesReceived();

  /** The kind of the last of them. */
  String lastFrame();

  /** From now on, the worker gets no credit back. */
  void withholdCredit();

  /** Sends a CREDIT for all that is owed to the worker. */
  void giveCredit();

  /** Sends RESET, even if the worker has ended the stream. */
  void reset();
}
