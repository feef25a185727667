package io.udfdispatch.frames;

import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** One end's account of the rooms in the shared memory, for both directions. Not thread-safe. */
public final class Rooms {
  private final Half sent;
  private final Half received;
  private @Nullable Growth growth;

  /** The size is that of the two halves together. */
  public Rooms(int memoryBytes, boolean isHost) {
    sent = isHost ? Half.first(memoryBytes) : Half.second(memoryBytes);
    received = isHost ? Half.second(memoryBytes) : Half.first(memoryBytes);
  }

  /** Once both ends have agreed on it. */
  public void add(Growth agreed) {
    growth = agreed;
  }

  /** The offset for a batch to send. Empty if it is to go through the pipe. */
  public OptionalInt allocate(int length) {
    OptionalInt offset = sent.allocate(length);
    return offset.isEmpty() && growth != null ? growth.allocate(length) : offset;
  }

  /** Returns whether a batch of this end began there. */
  public boolean freeSent(long offset) {
    return (growth != null && growth.has(offset) ? growth.sent() : sent).free(offset);
  }

  /** Checks the room that a SHARED names, and notes that it is in use. */
  public void claim(long offset, long length) throws FrameException {
    receivedAt(offset).claim(offset, length);
  }

  public void freeReceived(long offset) {
    receivedAt(offset).free(offset);
  }

  /** In the other end's half, and in its room for growth. */
  public int bytesReceived() {
    return received.bytesInUse() + (growth == null ? 0 : growth.received().bytesInUse());
  }

  private Half receivedAt(long offset) {
    return growth != null && growth.has(offset) ? growth.received() : received;
  }
}
