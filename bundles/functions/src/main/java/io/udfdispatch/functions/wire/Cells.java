package io.udfdispatch.functions.wire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.ZoneOffset.UTC;

import io.udfdispatch.validation.Column;
import io.udfdispatch.validation.Layout.Shape;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads one value of a validated column as the nearest Java type: a Boolean, Long, Double,
 * BigDecimal, String, byte[], a type of java.time, a List, or a Map for a struct or a map.
 */
public final class Cells {
  private static final long MILLIS_IN_DAY = 86_400_000;

  private Cells() {}

  /** Throws {@link MisfitException} for a value that Java cannot hold. */
  public static @Nullable Object read(ColumnType type, Column column, int row) {
    if (column.shape() == Shape.NULL || (column.shape().hasValidity() && column.isNull(row))) {
      return null;
    }
    return switch (type.kind()) {
      case BOOLEAN -> column.bit(1, row);
      case INTEGER -> column.integer(1, row);
      case UNSIGNED -> new BigDecimal(new BigInteger(1, reversed(bytes(column, row))));
      case FLOAT -> floating(column, row);
      case DECIMAL -> new BigDecimal(new BigInteger(reversed(bytes(column, row))), type.scale());
      case TEXT -> new String(bytes(column, row), UTF_8);
      case BINARY -> bytes(column, row);
      case DATE ->
          LocalDate.ofEpochDay(
              column.integer(1, row) / (column.shape() == Shape.DATE64 ? MILLIS_IN_DAY : 1));
      case TIME -> LocalTime.MIDNIGHT.plus(duration(type, column, row));
      case TIMESTAMP ->
          LocalDateTime.ofInstant(Instant.EPOCH.plus(duration(type, column, row)), UTC);
      case INSTANT -> Instant.EPOCH.plus(duration(type, column, row));
      case DURATION -> duration(type, column, row);
      case LIST -> list(type.children().get(0), column, row);
      case MAP -> map(type.children().get(0).children(), column, row);
      case STRUCT -> fields(type.children(), column.children(), row);
      case NULL, OTHER ->
          throw new MisfitException(
              "has Arrow's type %s, which a handle cannot read. Cast it in the function"
                  .formatted(type.metadata().get("type")));
    };
  }

  /** A row of a struct or of a batch, by name. */
  public static Map<Object, @Nullable Object> fields(
      List<ColumnType> types, List<Column> columns, int row) {
    Map<Object, @Nullable Object> fields = new LinkedHashMap<>();
    for (int index = 0; index < types.size(); index++) {
      putOnce(fields, types.get(index).name(), read(types.get(index), columns.get(index), row));
    }
    return fields;
  }

  private static List<@Nullable Object> list(ColumnType element, Column column, int row) {
    List<@Nullable Object> list = new ArrayList<>();
    for (int index = start(column, row), end = start(column, row + 1); index < end; index++) {
      list.add(read(element, column.child(0), index));
    }
    return list;
  }

  private static Map<Object, @Nullable Object> map(List<ColumnType> entry, Column column, int row) {
    Map<Object, @Nullable Object> map = new LinkedHashMap<>();
    Column entries = column.child(0);
    for (int index = start(column, row), end = start(column, row + 1); index < end; index++) {
      putOnce(
          map,
          read(entry.get(0), entries.child(0), index),
          read(entry.get(1), entries.child(1), index));
    }
    return map;
  }

  private static void putOnce(
      Map<Object, @Nullable Object> map, @Nullable Object key, @Nullable Object value) {
    if (key == null || map.containsKey(key)) {
      throw new MisfitException("has the key " + key + (key == null ? "" : " twice"));
    }
    map.put(key, value);
  }

  private static int start(Column column, int row) {
    boolean isFixed = column.shape() == Shape.FIXED_LIST;
    return isFixed ? row * column.width() : (int) column.integer(1, row);
  }

  private static double floating(Column column, int row) {
    return switch (column.width()) {
      case Double.BYTES -> column.buffer(1).getDouble(row * Double.BYTES);
      case Float.BYTES -> column.buffer(1).getFloat(row * Float.BYTES);
      default -> throw new MisfitException("is a 16-bit float. Cast it in the function");
    };
  }

  private static Duration duration(ColumnType type, Column column, int row) {
    return Duration.ofNanos(type.bits()).multipliedBy(column.integer(1, row));
  }

  private static byte[] bytes(Column column, int row) {
    boolean hasOffsets = column.shape() == Shape.TEXT || column.shape() == Shape.BINARY;
    int start = hasOffsets ? start(column, row) : row * column.width();
    byte[] bytes = new byte[hasOffsets ? start(column, row + 1) - start : column.width()];
    column.buffer(hasOffsets ? 2 : 1).get(start, bytes);
    return bytes;
  }

  /** Between Arrow's order of a number's bytes and Java's. */
  public static byte[] reversed(byte[] bytes) {
    byte[] reversed = new byte[bytes.length];
    for (int index = 0; index < bytes.length; index++) {
      reversed[index] = bytes[bytes.length - 1 - index];
    }
    return reversed;
  }
}
