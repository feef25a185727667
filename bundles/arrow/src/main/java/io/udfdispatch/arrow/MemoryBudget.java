package io.udfdispatch.arrow;

import io.udfdispatch.validation.Column;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;

/**
 * The memory that work on received columns may take. Some values need no bytes, as nulls and empty
 * structs do, and others share theirs, so a count alone must never decide an allocation.
 */
final class MemoryBudget {
  /** The most that one batch may grow to, by decompression or by decoding its dictionaries. */
  private static final int MAX_EXPANDED_BYTES = 1 << 30;

  private static final long FREE_BYTES = 4 << 20;

  /**
   * A row can be as small as one bit, and {@link Gather} needs eight bytes for it at each level.
   */
  private static final long PER_BYTE = 1024;

  private long left;

  private MemoryBudget(long left) {
    this.left = left;
  }

  /** In proportion to the bytes that these columns hold. */
  static MemoryBudget backedBy(List<Column> columns) {
    return new MemoryBudget(FREE_BYTES + PER_BYTE * bytes(columns));
  }

  /** For work that a caller has asked for. Each allocation still has the limit of a batch. */
  static MemoryBudget unlimited() {
    return new MemoryBudget(Long.MAX_VALUE);
  }

  /** Arrow Java allocates each validity bitmap that a message leaves out. */
  static void checkOmittedBitmaps(List<Column> columns) {
    backedBy(columns).spend(checkedSize(omittedBitmapBytes(columns)));
  }

  static int checkedSize(long bytes) {
    if (bytes > MAX_EXPANDED_BYTES) {
      throw new ArrowDataException(
          "An Arrow batch expands to more than the limit of 1 GiB. Use smaller batches.");
    }
    return (int) bytes;
  }

  ByteBuffer buffer(long bytes) {
    spend(bytes);
    return ByteBuffer.allocate(checkedSize(bytes)).order(ByteOrder.LITTLE_ENDIAN);
  }

  long[] longs(long count) {
    int bytes = checkedSize(count * Long.BYTES);
    spend(bytes);
    return new long[bytes / Long.BYTES];
  }

  void spend(long bytes) {
    left -= bytes;
    if (left < 0) {
      throw new ArrowDataException(
          "An Arrow message has far more values than bytes to hold them. Use smaller batches.");
    }
  }

  private static long bytes(List<Column> columns) {
    long bytes = 0;
    for (Column column : columns) {
      for (ByteBuffer buffer : column.buffers()) {
        bytes += buffer.limit();
      }
      bytes += bytes(column.children());
    }
    return bytes;
  }

  private static long omittedBitmapBytes(List<Column> columns) {
    long bytes = 0;
    for (Column column : columns) {
      if (column.shape().hasValidity() && column.buffer(0).limit() == 0) {
        bytes += Column.bitmapBytes(column.length());
      }
      bytes += omittedBitmapBytes(column.children());
    }
    return bytes;
  }
}
