package io.udfdispatch.functions.types;

import io.udfdispatch.functions.wire.ColumnType;
import io.udfdispatch.functions.wire.MisfitException;
import java.lang.invoke.MethodType;
import java.time.DateTimeException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A type without parts.
 *
 * @param reader gives null for a cell of another kind, and may throw for one that is out of range
 */
record Scalar<T>(
    Class<T> type,
    ColumnType column,
    Function<T, Object> writer,
    Function<Object, @Nullable T> reader,
    boolean isPrimitive)
    implements Mapping {
  private static final int LONGEST_SHOWN = 80;

  Scalar(
      Class<T> type,
      ColumnType column,
      Function<T, Object> writer,
      Function<Object, @Nullable T> reader) {
    this(type, column, writer, reader, false);
  }

  /** For a type that {@code Cells} reads as itself. */
  static <T> Scalar<T> plain(Class<T> type, ColumnType column, Function<T, Object> writer) {
    return new Scalar<>(
        type, column, writer, cell -> type.isInstance(cell) ? type.cast(cell) : null);
  }

  static Class<?> boxed(Class<?> type) {
    return MethodType.methodType(type).wrap().returnType();
  }

  Scalar<T> primitive() {
    return new Scalar<>(type, column, writer, reader, true);
  }

  @Override
  public @Nullable Object toCell(@Nullable Object value) {
    return value == null ? null : writer.apply(type.cast(value));
  }

  @Override
  public @Nullable Object fromCell(@Nullable Object cell) {
    if (cell == null) {
      if (isPrimitive) {
        throw new MisfitException(
            "is null, which only " + type.getSimpleName() + " can hold, and not its primitive");
      }
      return null;
    }
    T value;
    try {
      value = reader.apply(cell);
    } catch (ArithmeticException | IllegalArgumentException | DateTimeException outOfRange) {
      value = null;
    }
    if (value == null) {
      throw misfit(cell, type);
    }
    return value;
  }

  static MisfitException misfit(Object cell, Class<?> wanted) {
    String text =
        cell instanceof String ? "\"" + cell + "\"" : cell instanceof byte[] ? "bytes" : "" + cell;
    return new MisfitException(
        "is %s, which %s cannot hold"
            .formatted(
                text.length() > LONGEST_SHOWN ? text.substring(0, LONGEST_SHOWN) + "..." : text,
                wanted.getSimpleName()));
  }
}
