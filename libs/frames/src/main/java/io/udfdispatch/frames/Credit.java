package io.udfdispatch.frames;

import java.util.Optional;

/** One end's account of a stream's credit, in both directions. Guarded by its owner. */
public final class Credit {
  public static final int WINDOW_BYTES = 4 << 20;

  /** Bounds the number of batches too, however small they are. */
  private static final int BYTES_PER_BATCH = 512;

  private static final int MOST_SAVED_UP = 1 << 20;

  private long own = WINDOW_BYTES;
  private long others = WINDOW_BYTES;
  private long owed;

  public boolean maySend() {
    return maySendAsOneOf(1);
  }

  /**
   * For a sender whose streams divide one window, so that their batches together stay small enough
   * for the shared memory and the processor's caches. No share is less than what the receiver may
   * save up, or each end would wait for the other.
   */
  public boolean maySendAsOneOf(int streams) {
    return WINDOW_BYTES - own < Math.max(MOST_SAVED_UP, WINDOW_BYTES / Math.max(streams, 1));
  }

  public void onSent(int length) {
    own -= cost(length);
  }

  /** A CREDIT has come. */
  public void onRefund(long bytes) throws FrameException {
    if (own + bytes > WINDOW_BYTES) {
      throw new FrameException(
          "gave back %s bytes of credit, but owed only %s".formatted(bytes, WINDOW_BYTES - own));
    }
    own += bytes;
  }

  /** A batch has come. */
  public void onReceived(int length) throws FrameException {
    if (others <= 0) {
      throw new FrameException("sent a batch without credit");
    }
    others -= cost(length);
  }

  /** A batch has been dealt with. Returns the CREDIT to send, if it is time for one. */
  public Optional<Frame> onConsumed(int stream, int length) {
    owed += cost(length);
    if (owed < MOST_SAVED_UP) {
      return Optional.empty();
    }
    // The sum is below 4 GiB, so its low 32 bits are the unsigned number.
    Frame refund = Frame.of(FrameKind.CREDIT, stream, (int) owed);
    others += owed;
    owed = 0;
    return Optional.of(refund);
  }

  private static long cost(int length) {
    return (long) length + BYTES_PER_BATCH;
  }
}
