package io.udfdispatch.frames;

import java.util.Map;
import java.util.NavigableMap;
import java.util.OptionalInt;
import java.util.TreeMap;

/**
 * Which rooms are in use in one half of the shared memory. Both ends keep both. Not thread-safe.
 */
public final class Half {
  /**
   * The characters at the start of the memory, by which a worker knows that it is the right one.
   */
  public static final int KEY_BYTES = 32;

  /** A smaller batch is quicker in the pipe, where it needs no FREE. */
  private static final int SMALLEST_SHARED = 16 << 10;

  private static final int ALIGNMENT = 64;

  private final int start;
  private final int end;

  /** From each room's offset to its end. */
  private final NavigableMap<Integer, Integer> rooms = new TreeMap<>();

  /** There is no gap below this offset, so a search need not pass the rooms there. */
  private int packedTo;

  private Half(int start, int end) {
    this.start = start;
    this.end = end;
    packedTo = start;
  }

  static Half between(int start, int end) {
    return new Half(start, end);
  }

  /** Where the host's batches go. */
  public static Half first(int memoryBytes) {
    return new Half(ALIGNMENT, memoryBytes / 2);
  }

  /** Where the worker's batches go. */
  public static Half second(int memoryBytes) {
    return new Half(memoryBytes / 2, memoryBytes);
  }

  /**
   * For the sender. Takes the lowest room that fits, as the likeliest to be in a processor's cache.
   *
   * @return its offset; empty if the batch is to go through the pipe
   */
  public OptionalInt allocate(int length) {
    if (length < SMALLEST_SHARED) {
      return OptionalInt.empty();
    }
    int offset = packedTo;
    for (Map.Entry<Integer, Integer> room : rooms.tailMap(packedTo).entrySet()) {
      if (room.getKey() - offset >= length) {
        break;
      }
      offset = (room.getValue() + ALIGNMENT - 1) & -ALIGNMENT;
      if (room.getKey() == packedTo) {
        packedTo = offset;
      }
    }
    if (end - offset < length) {
      return OptionalInt.empty();
    }
    rooms.put(offset, offset + length);
    return OptionalInt.of(offset);
  }

  /** For the receiver. Checks the room that a SHARED names, and notes that it is in use. */
  public void claim(long offset, long length) throws FrameException {
    String problem = null;
    if (offset < start || offset + length > end) {
      problem = "is outside its half of the memory, from %s to %s".formatted(start, end);
    } else if (length == 0 || offset % ALIGNMENT != 0) {
      problem = length == 0 ? "is empty" : "is not aligned to " + ALIGNMENT;
    } else {
      Map.Entry<Integer, Integer> before = rooms.lowerEntry((int) (offset + length));
      if (before != null && before.getValue() > offset) {
        problem = "overlaps one that has not been freed";
      }
    }
    if (problem != null) {
      throw new FrameException(
          "named a batch of %s bytes at offset %s, which %s".formatted(length, offset, problem));
    }
    rooms.put((int) offset, (int) (offset + length));
  }

  public int bytesInUse() {
    return rooms.entrySet().stream().mapToInt(room -> room.getValue() - room.getKey()).sum();
  }

  /** Returns whether a room began there. */
  public boolean free(long offset) {
    if (offset >= end || rooms.remove((int) offset) == null) {
      return false;
    }
    packedTo = Math.min(packedTo, (int) offset);
    return true;
  }
}
