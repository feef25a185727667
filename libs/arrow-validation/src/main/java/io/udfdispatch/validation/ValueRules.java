package io.udfdispatch.validation;

import io.udfdispatch.validation.Layout.Shape;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.util.function.IntPredicate;

/**
 * The full level: finds the values that their type does not allow, at any depth. Readers and
 * writers assume that there are none, and would alter them or write a file that cannot be read.
 */
public final class ValueRules {
  private ValueRules() {}

  /**
   * Checks every value that is not null, in a batch from a {@link StreamReader}.
   *
   * @throws InvalidArrowException naming the field
   */
  public static void check(Batch batch) {
    batch.columns().forEach(ValueRules::check);
  }

  private static void check(Column column) {
    checkNullCount(column);
    column.children().forEach(ValueRules::check);
    long range = column.field().layout().range();
    switch (column.shape()) {
      case TEXT -> checkText(column);
      case BINARY_VIEW, TEXT_VIEW -> Views.checkValues(column);
      case DECIMAL -> checkDecimals(column, (int) range);
      case TIME ->
          checkRows(
              column,
              row -> Long.compareUnsigned(column.integer(1, row), range) < 0,
              "a time of day that is negative, or 24 hours or more",
              "Return it as a duration");
      case DATE64 ->
          checkRows(
              column,
              row -> column.integer(1, row) % TypeReader.MILLISECONDS_PER_DAY == 0,
              "a date that is not a whole day",
              "Return it as a timestamp");
      case MAP -> {
        if (column.child(0).nullCount() > 0 || column.child(0).child(0).nullCount() > 0) {
          throw column.field().fault("a map with a null key. Leave that entry out");
        }
      }
      default -> {}
    }
  }

  /** Some readers go by the count and others by the bitmap, so the two must agree. */
  private static void checkNullCount(Column column) {
    boolean hasBitmap = column.shape().hasValidity() && column.buffer(0).hasRemaining();
    int actual = hasBitmap ? column.length() - countSet(column.buffer(0), column.length()) : 0;
    if (actual != column.nullCount() && column.shape() != Shape.NULL) {
      throw column.wrongNullCount(actual);
    }
  }

  private static int countSet(ByteBuffer bitmap, int bits) {
    int set = 0;
    int words = bits / Long.SIZE;
    for (int word = 0; word < words; word++) {
      set += Long.bitCount(bitmap.getLong(word * Long.BYTES));
    }
    for (int bit = words * Long.SIZE; bit < bits; bit++) {
      set += (bitmap.get(bit / Byte.SIZE) >> (bit % Byte.SIZE)) & 1;
    }
    return set;
  }

  private static void checkText(Column column) {
    if (Utf8.isAscii(column.buffer(2))) {
      return;
    }
    Utf8 text = new Utf8(column.buffer(2));
    ByteBuffer offsets = column.buffer(1);
    int width = column.width();
    for (int row = 0; row < column.length(); row++) {
      int start = (int) Column.element(offsets, row, width);
      int end = (int) Column.element(offsets, row + 1, width);
      if (!text.isValid(start, end) && !column.isNull(row)) {
        throw notText(column, row);
      }
    }
  }

  static InvalidArrowException notText(Column column, int row) {
    return column.fault(
        row,
        "text that is not UTF-8",
        "Cut text only between characters, or return the bytes as binary");
  }

  private static void checkDecimals(Column column, int precision) {
    BigInteger limit = BigInteger.TEN.pow(precision);
    if (column.width() != 2 * Long.BYTES || !allBelow(column, limit)) {
      checkRows(
          column,
          row -> unscaled(column.buffer(1), column.width(), row).abs().compareTo(limit) < 0,
          "a decimal with more digits than its type's precision",
          "Round it, or widen the type");
    }
  }

  /** Compares the magnitudes of 128-bit decimals, the usual kind, without allocating. */
  private static boolean allBelow(Column column, BigInteger limit) {
    LongBuffer words = column.buffer(1).asLongBuffer();
    long limitHigh = limit.shiftRight(Long.SIZE).longValue();
    // Adding MIN_VALUE lets a signed comparison order unsigned words.
    long limitLow = limit.longValue() + Long.MIN_VALUE;
    for (int row = 0; row < column.length(); row++) {
      long low = words.get(2 * row);
      long high = words.get(2 * row + 1);
      if (high < 0) {
        high = low == 0 ? -high : ~high;
        low = -low;
      }
      // The lowest number has no positive counterpart, and stays negative.
      boolean below =
          high == limitHigh ? low + Long.MIN_VALUE < limitLow : high >= 0 && high < limitHigh;
      if (!below && !column.isNull(row)) {
        return false;
      }
    }
    return true;
  }

  private static BigInteger unscaled(ByteBuffer values, int width, int row) {
    byte[] bigEndian = new byte[width];
    for (int i = 0; i < width; i++) {
      bigEndian[i] = values.get((row + 1) * width - 1 - i);
    }
    return new BigInteger(bigEndian);
  }

  private static void checkRows(Column column, IntPredicate isAllowed, String what, String repair) {
    for (int row = 0; row < column.length(); row++) {
      if (!column.isNull(row) && !isAllowed.test(row)) {
        throw column.fault(row, what, repair);
      }
    }
  }
}
