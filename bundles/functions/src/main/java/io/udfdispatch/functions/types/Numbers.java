package io.udfdispatch.functions.types;

import io.udfdispatch.functions.wire.Cells;
import io.udfdispatch.functions.wire.ColumnType;
import io.udfdispatch.functions.wire.ColumnType.Kind;
import io.udfdispatch.functions.wire.MisfitException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A number is read from any other kind of number that it can hold. */
final class Numbers {
  private static final int DECIMAL_SCALE = 18;
  private static final int DECIMAL_BYTES = 16;

  /** From here on, a double may be an integer that has been rounded. */
  private static final double EXACT_DOUBLES = 0x1p53;

  private Numbers() {}

  static List<Scalar<?>> all(Dialect dialect) {
    return List.of(
        integer(Byte.class, Byte.SIZE, BigDecimal::byteValueExact),
        integer(Short.class, Short.SIZE, BigDecimal::shortValueExact),
        integer(Integer.class, Integer.SIZE, BigDecimal::intValueExact),
        integer(Long.class, Long.SIZE, BigDecimal::longValueExact),
        new Scalar<>(
            Float.class,
            ColumnType.number(Kind.FLOAT, Float.SIZE),
            Float::doubleValue,
            Numbers::toFloat),
        new Scalar<>(
            Double.class,
            ColumnType.number(Kind.FLOAT, Double.SIZE),
            value -> value,
            Numbers::toDouble),
        dialect == Dialect.PYTHON_ROWS
            ? Texts.marked(BigDecimal.class, "decimal", BigDecimal::toString, BigDecimal::new)
            : new Scalar<>(
                BigDecimal.class,
                ColumnType.decimal(DECIMAL_SCALE),
                value -> decimalCell(value, DECIMAL_SCALE),
                Numbers::toDecimal),
        dialect == Dialect.PYTHON_ROWS
            ? Texts.marked(BigInteger.class, "int", BigInteger::toString, BigInteger::new)
            : new Scalar<>(
                BigInteger.class,
                ColumnType.decimal(0),
                value -> decimalCell(new BigDecimal(value), 0),
                whole(BigDecimal::toBigIntegerExact)));
  }

  private static <T extends Number> Scalar<T> integer(
      Class<T> type, int bits, Function<BigDecimal, T> narrow) {
    return new Scalar<>(
        type, ColumnType.number(Kind.INTEGER, bits), Number::longValue, whole(narrow));
  }

  private static <T> Function<Object, @Nullable T> whole(Function<BigDecimal, T> narrow) {
    return cell -> {
      boolean isRounded = cell instanceof Double number && Math.abs(number) >= EXACT_DOUBLES;
      BigDecimal number = isRounded ? null : toDecimal(cell);
      return number == null ? null : narrow.apply(number);
    };
  }

  private static @Nullable BigDecimal toDecimal(Object cell) {
    if (cell instanceof Long number) {
      return BigDecimal.valueOf(number);
    }
    if (cell instanceof BigDecimal number) {
      // The column's scale says nothing about this value.
      BigDecimal shortest = number.stripTrailingZeros();
      return shortest.scale() < 0 ? shortest.setScale(0) : shortest;
    }
    return cell instanceof Double number ? BigDecimal.valueOf(number) : null;
  }

  private static @Nullable Double toDouble(Object cell) {
    if (cell instanceof Double number) {
      return number;
    }
    BigDecimal exact = toDecimal(cell);
    if (exact == null) {
      return null;
    }
    double nearest = exact.doubleValue();
    return exact.scale() > 0 || new BigDecimal(nearest).compareTo(exact) == 0 ? nearest : null;
  }

  /** Rounds, as a narrower float must. It may not overflow. */
  private static @Nullable Float toFloat(Object cell) {
    Double wide = toDouble(cell);
    return wide == null || Float.isInfinite(wide.floatValue()) != wide.isInfinite()
        ? null
        : wide.floatValue();
  }

  private static byte[] decimalCell(BigDecimal value, int scale) {
    BigDecimal shortest = value.stripTrailingZeros();
    int wholeDigits = ColumnType.DECIMAL_DIGITS - scale;
    if (shortest.scale() > scale || (long) shortest.precision() - shortest.scale() > wholeDigits) {
      throw new MisfitException(
          "is %s, but its column holds %s digits before the point and %s after it. Round it"
              .formatted(value, wholeDigits, scale));
    }
    byte[] digits = Cells.reversed(shortest.setScale(scale).unscaledValue().toByteArray());
    byte[] cell = Arrays.copyOf(digits, DECIMAL_BYTES);
    Arrays.fill(cell, digits.length, DECIMAL_BYTES, (byte) (value.signum() < 0 ? -1 : 0));
    return cell;
  }
}
