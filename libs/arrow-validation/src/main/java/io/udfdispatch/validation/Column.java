package io.udfdispatch.validation;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.nio.ByteBuffer;
import java.util.List;

/** One field's part of a batch. Its buffers are little-endian, and start at position 0. */
record Column(Field field, int length, int nulls, List<ByteBuffer> buffers, List<Column> children) {
  static ByteBuffer slice(ByteBuffer bytes, int start, int length) {
    return bytes.slice(start, length).order(LITTLE_ENDIAN);
  }

  static long signed(ByteBuffer bytes, int position, int width) {
    return switch (width) {
      case Byte.BYTES -> bytes.get(position);
      case Short.BYTES -> bytes.getShort(position);
      case Integer.BYTES -> bytes.getInt(position);
      default -> bytes.getLong(position);
    };
  }

  /** Returns a buffer, having checked that it holds so many bytes. */
  ByteBuffer buffer(int index, long needed) {
    ByteBuffer buffer = buffers.get(index);
    if (buffer.limit() < needed) {
      throw field.fault(
          "a buffer of %s bytes, where its %s values need %s"
              .formatted(buffer.limit(), length, needed));
    }
    return buffer;
  }

  /** Returns a buffer, having checked that it holds a value of this width for each row. */
  ByteBuffer values(int index, int width) {
    return buffer(index, (long) length * width);
  }

  /** Returns a buffer, having checked that it holds a bit for each row. */
  ByteBuffer bits(int index) {
    return buffer(index, (length + 7L) / Byte.SIZE);
  }

  /** Only once the validity bitmap has been checked. */
  boolean isNull(int row) {
    return nulls > 0 && (buffers.get(0).get(row / Byte.SIZE) & (1 << (row % Byte.SIZE))) == 0;
  }

  InvalidArrowException fault(int row, String what) {
    return field.fault(what + ", at index " + row);
  }
}
