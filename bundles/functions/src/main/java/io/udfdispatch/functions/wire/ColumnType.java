package io.udfdispatch.functions.wire;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The name and type of a column.
 *
 * @param bits of a number; for a time, timestamp or duration, the nanoseconds in its unit
 * @param scale of a decimal
 * @param metadata tells our Python worker what a column of text stands for
 */
public record ColumnType(
    String name,
    Kind kind,
    int bits,
    int scale,
    List<ColumnType> children,
    Map<String, String> metadata) {
  public static final int DECIMAL_DIGITS = 38;
  private static final int NANOS_IN_MICRO = 1000;

  /** Variants of a type that differ only in their layout have one kind. */
  public enum Kind {
    NULL,
    BOOLEAN,
    INTEGER,
    UNSIGNED,
    FLOAT,
    DECIMAL,
    TEXT,
    BINARY,
    DATE,
    TIME,
    /** Without a zone. */
    TIMESTAMP,
    INSTANT,
    DURATION,
    LIST,
    /** Its child is a struct of key and value. */
    MAP,
    STRUCT,
    /** Has no counterpart in Java. */
    OTHER
  }

  /** Times are in microseconds, as Python's are. */
  public static ColumnType of(Kind kind) {
    return number(kind, NANOS_IN_MICRO);
  }

  public static ColumnType number(Kind kind, int bits) {
    return new ColumnType("", kind, bits, 0, List.of(), Map.of());
  }

  public static ColumnType decimal(int scale) {
    return new ColumnType("", Kind.DECIMAL, 128, scale, List.of(), Map.of());
  }

  public static ColumnType nested(Kind kind, List<ColumnType> children) {
    return new ColumnType("", kind, 0, 0, children, Map.of());
  }

  public ColumnType named(String other) {
    return new ColumnType(other, kind, bits, scale, children, metadata);
  }

  public ColumnType with(String key, String value) {
    Map<String, String> more = new HashMap<>(metadata);
    more.put(key, value);
    return new ColumnType(name, kind, bits, scale, children, Map.copyOf(more));
  }
}
