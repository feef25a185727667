package io.udfdispatch.validation;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.util.Objects.requireNonNull;

import io.udfdispatch.validation.Layout.Shape;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * One field's part of a batch, in memory that it does not own. Its buffers are little-endian, start
 * at position 0, and are only read by index.
 */
public record Column(
    ParsedField field, int length, int nullCount, List<ByteBuffer> buffers, List<Column> children) {

  public static long bitmapBytes(long bits) {
    return (bits + Byte.SIZE - 1) / Byte.SIZE;
  }

  public Shape shape() {
    return field.layout().shape();
  }

  /** See {@link Layout#width}. */
  public int width() {
    return field.layout().width();
  }

  public ByteBuffer buffer(int index) {
    return buffers.get(index);
  }

  public Column child(int index) {
    return children.get(index);
  }

  public boolean bit(int buffer, int row) {
    return (buffer(buffer).get(row >> 3) >> (row & 7) & 1) != 0;
  }

  /** Only for a shape that has a validity bitmap. */
  public boolean isNull(int row) {
    return nullCount > 0 && !bit(0, row);
  }

  /** A value, offset or size: a signed number of the layout's width. */
  public long integer(int buffer, int row) {
    return element(buffer(buffer), row, width());
  }

  /** The dictionary index in a row that is not null. Throws if it is negative. */
  public long dictionaryIndex(int row) {
    long index = integer(1, row);
    if (index < 0 && !requireNonNull(field.encoding()).signed()) {
      index &= -1L >>> (Long.SIZE - width() * Byte.SIZE);
    }
    if (index < 0) {
      throw fault(row, "the dictionary index " + index);
    }
    return index;
  }

  /** Returns a buffer, having checked that it holds so many bytes. */
  ByteBuffer requireBytes(int index, long needed) {
    ByteBuffer buffer = buffers.get(index);
    if (buffer.limit() < needed) {
      throw field.fault(
          "a buffer of %s bytes, where its %s values need %s"
              .formatted(buffer.limit(), length, needed));
    }
    return buffer;
  }

  /** Returns a buffer, having checked that it holds a value of this width for each row. */
  ByteBuffer requireValues(int index, int width) {
    return requireBytes(index, (long) length * width);
  }

  InvalidArrowException fault(int row, String what) {
    return field.fault(what + ", at index " + row);
  }

  InvalidArrowException fault(int row, String what, String repair) {
    return field.fault(what + ", at index " + row + ". " + repair);
  }

  InvalidArrowException wrongNullCount(int actual) {
    return field.fault("a null count of %s, but %s nulls".formatted(nullCount, actual));
  }

  static ByteBuffer slice(ByteBuffer bytes, int start, int length) {
    return bytes.slice(start, length).order(LITTLE_ENDIAN);
  }

  /** One of a buffer's signed numbers, which each have this many bytes. */
  static long element(ByteBuffer numbers, int index, int width) {
    return switch (width) {
      case Byte.BYTES -> numbers.get(index);
      case Short.BYTES -> numbers.getShort(index * Short.BYTES);
      case Integer.BYTES -> numbers.getInt(index * Integer.BYTES);
      default -> numbers.getLong(index * Long.BYTES);
    };
  }
}
