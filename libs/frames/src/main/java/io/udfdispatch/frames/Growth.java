package io.udfdispatch.frames;

import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.util.OptionalInt;

/**
 * The part of the shared memory that lies behind its two halves, for batches that are too large for
 * those. Its pages are allocated only when a batch needs them. One for each end. Not thread-safe.
 */
public final class Growth {
  /** A sender takes at most this share of the free space. Others need the folder too. */
  public static final int LARGEST_SHARE = 4;

  private static final int STEP = 256 << 10;

  private final RandomAccessFile file;
  private final File path;
  private final int baseBytes;
  private final Half sent;
  private final Half received;
  private int allocatedTo;

  /**
   * The file stays its owner's.
   *
   * @param baseBytes the size of the two halves together
   * @param bytes the room of each end, the host's first
   */
  public Growth(RandomAccessFile file, String path, int baseBytes, int bytes, boolean isHost) {
    this.file = file;
    this.path = new File(path);
    this.baseBytes = baseBytes;
    allocatedTo = isHost ? baseBytes : baseBytes + bytes;
    sent = Half.between(allocatedTo, allocatedTo + bytes);
    int others = isHost ? baseBytes + bytes : baseBytes;
    received = Half.between(others, others + bytes);
  }

  /** A page that is first touched through the mapping, when the folder is full, is a SIGBUS. */
  public static void allocatePages(RandomAccessFile file, int from, int to) throws IOException {
    byte[] zeros = new byte[STEP];
    file.seek(from);
    for (int at = from; at < to; at += Math.min(STEP, to - at)) {
      file.write(zeros, 0, Math.min(STEP, to - at));
    }
  }

  public boolean has(long offset) {
    return offset >= baseBytes;
  }

  /** Empty if the batch is to go through the pipe, as do those of which a half holds several. */
  public OptionalInt allocate(int length) {
    OptionalInt offset = length > baseBytes / 4 ? sent.allocate(length) : OptionalInt.empty();
    if (offset.isPresent() && !isAllocatedUpTo(offset.getAsInt() + length)) {
      sent.free(offset.getAsInt());
      return OptionalInt.empty();
    }
    return offset;
  }

  private boolean isAllocatedUpTo(int end) {
    try {
      if (end > allocatedTo && end - allocatedTo <= path.getUsableSpace() / LARGEST_SHARE) {
        allocatePages(file, allocatedTo, end);
        allocatedTo = end;
      }
    } catch (IOException full) {
      // The batch takes the pipe.
    }
    return end <= allocatedTo;
  }

  /** The rooms of this end's batches. */
  public Half sent() {
    return sent;
  }

  /** The rooms of the other end's batches. */
  public Half received() {
    return received;
  }
}
