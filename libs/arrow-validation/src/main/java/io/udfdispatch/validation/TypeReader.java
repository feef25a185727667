package io.udfdispatch.validation;

import io.udfdispatch.validation.Layout.Shape;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.IntStream;

/** Checks one member of the union {@code Type} in Arrow's {@code Schema.fbs}, and lays it out. */
final class TypeReader {
  static final long MILLISECONDS_PER_DAY = 86_400_000;

  private static final long[] UNITS_PER_DAY = {
    MILLISECONDS_PER_DAY / 1000,
    MILLISECONDS_PER_DAY,
    MILLISECONDS_PER_DAY * 1000,
    MILLISECONDS_PER_DAY * 1_000_000
  };
  private static final int MILLISECOND = 1;
  private static final int NANOSECOND = 3;

  /** A reader spells a decimal out with as many zeros as its scale says. */
  private static final int LARGEST_SCALE = 1000;

  /** In the order of the union, which numbers its members from 1. */
  private enum Type {
    NULL,
    INT,
    FLOATING_POINT,
    BINARY,
    UTF8,
    BOOL,
    DECIMAL,
    DATE,
    TIME,
    TIMESTAMP,
    INTERVAL,
    LIST,
    STRUCT,
    UNION,
    FIXED_SIZE_BINARY,
    FIXED_SIZE_LIST,
    MAP,
    DURATION,
    LARGE_BINARY,
    LARGE_UTF8,
    LARGE_LIST,
    RUN_END_ENCODED,
    BINARY_VIEW,
    UTF8_VIEW,
    LIST_VIEW,
    LARGE_LIST_VIEW
  }

  private static final List<Type> TYPES = List.of(Type.values());

  private final String path;
  private final Table type;
  private final List<ParsedField> children;

  TypeReader(String path, Table type, List<ParsedField> children) {
    this.path = path;
    this.type = type;
    this.children = children;
  }

  Layout read(long number) {
    if (number < 1 || number > TYPES.size()) {
      throw ParsedField.fault(path, "the unknown type number " + number);
    }
    Layout layout = layout(TYPES.get((int) number - 1));
    int needed =
        switch (layout.shape()) {
          case LIST, MAP, LIST_VIEW, FIXED_LIST -> 1;
          case RUNS -> 2;
          case STRUCT -> children.size();
          case SPARSE_UNION, DENSE_UNION -> layout.typeIds().size();
          default -> 0;
        };
    if (children.size() != needed) {
      throw ParsedField.fault(
          path, "%s children, where its type has %s".formatted(children.size(), needed));
    }
    if (layout.shape() == Shape.MAP) {
      checkEntries(children.get(0));
    } else if (layout.shape() == Shape.RUNS) {
      checkRunEnds(children.get(0));
    }
    return layout;
  }

  private Layout layout(Type kind) {
    return switch (kind) {
      case NULL -> Shape.NULL.of(0);
      case BOOL -> Shape.BITS.of(0);
      case INT -> (isSigned() ? Shape.SIGNED_INTEGER : Shape.FIXED).of(integerWidth());
      case FLOATING_POINT -> Shape.FIXED.of(2 << choice(0, 2));
      case DECIMAL -> decimal();
      case DATE ->
          choice(MILLISECOND, MILLISECOND) == MILLISECOND
              ? Shape.DATE64.of(Long.BYTES)
              : Shape.FIXED.of(Integer.BYTES);
      case TIME -> time();
      case TIMESTAMP, DURATION -> {
        choice(0, NANOSECOND);
        if (kind == Type.TIMESTAMP) {
          var unusedZone = type.string(1);
        }
        yield Shape.FIXED.of(Long.BYTES);
      }
      case INTERVAL -> Shape.FIXED.of(4 << choice(0, 2));
      case FIXED_SIZE_BINARY -> Shape.FIXED.of(size());
      case BINARY -> Shape.BINARY.of(Integer.BYTES);
      case LARGE_BINARY -> Shape.BINARY.of(Long.BYTES);
      case UTF8 -> Shape.TEXT.of(Integer.BYTES);
      case LARGE_UTF8 -> Shape.TEXT.of(Long.BYTES);
      case BINARY_VIEW -> Shape.BINARY_VIEW.of(Views.WIDTH);
      case UTF8_VIEW -> Shape.TEXT_VIEW.of(Views.WIDTH);
      case LIST -> Shape.LIST.of(Integer.BYTES);
      case LARGE_LIST -> Shape.LIST.of(Long.BYTES);
      case LIST_VIEW -> Shape.LIST_VIEW.of(Integer.BYTES);
      case LARGE_LIST_VIEW -> Shape.LIST_VIEW.of(Long.BYTES);
      case FIXED_SIZE_LIST -> Shape.FIXED_LIST.of(size());
      case MAP -> {
        var unusedKeysSorted = type.flag(0);
        yield Shape.MAP.of(Integer.BYTES);
      }
      case STRUCT -> Shape.STRUCT.of(0);
      case UNION -> union();
      case RUN_END_ENCODED -> Shape.RUNS.of(0);
    };
  }

  /** Of an {@code Int}, in bytes. */
  int integerWidth() {
    long bits = type.number(0, Integer.BYTES, 0);
    if (bits != 8 && bits != 16 && bits != 32 && bits != 64) {
      throw ParsedField.fault(path, "integers of " + bits + " bits");
    }
    return (int) bits / Byte.SIZE;
  }

  /** Of an {@code Int}. */
  boolean isSigned() {
    return type.flag(1);
  }

  private Layout decimal() {
    long precision = type.number(0, Integer.BYTES, 0);
    long scale = type.number(1, Integer.BYTES, 0);
    int bits = (int) type.number(2, Integer.BYTES, 128);
    int digits =
        switch (bits) {
          case 32 -> 9;
          case 64 -> 18;
          case 128 -> 38;
          case 256 -> 76;
          default -> 0;
        };
    if (precision < 1 || precision > digits || Math.abs(scale) > LARGEST_SCALE) {
      throw ParsedField.fault(
          path, "the impossible type decimal%s(%s, %s)".formatted(bits, precision, scale));
    }
    return Shape.DECIMAL.of(bits / Byte.SIZE, precision);
  }

  private Layout time() {
    int unit = choice(MILLISECOND, NANOSECOND);
    int bits = unit <= MILLISECOND ? Integer.SIZE : Long.SIZE;
    require(type.number(1, Integer.BYTES, Integer.SIZE) == bits, "a width that is not its unit's");
    return Shape.TIME.of(bits / Byte.SIZE, UNITS_PER_DAY[unit]);
  }

  private Layout union() {
    ByteBuffer given = type.vector(1, Integer.BYTES);
    int count = given.hasRemaining() ? given.limit() / Integer.BYTES : children.size();
    require(count <= Byte.MAX_VALUE + 1, "more than 128 type ids");
    List<Integer> ids =
        IntStream.range(0, count)
            .mapToObj(i -> given.hasRemaining() ? given.getInt(i * Integer.BYTES) : i)
            .toList();
    require(
        ids.stream().filter(id -> id >= 0 && id <= Byte.MAX_VALUE).distinct().count() == count,
        "type ids that repeat, or lie outside 0 to 127");
    return new Layout(
        choice(0, 1) == 0 ? Shape.SPARSE_UNION : Shape.DENSE_UNION, Integer.BYTES, 0, ids);
  }

  private void checkEntries(ParsedField entries) {
    require(
        entries.layout().shape() == Shape.STRUCT && entries.children().size() == 2,
        "entries that are not a struct of key and value");
    require(
        !entries.nullable() && !entries.children().get(0).nullable(),
        "entries or keys that may be null");
  }

  private void checkRunEnds(ParsedField ends) {
    require(
        ends.layout().shape() == Shape.SIGNED_INTEGER && ends.layout().width() > 1,
        "run ends that are not int16, int32 or int64");
  }

  /** The unit, precision or mode, which is the first field of each type that has one. */
  private int choice(int ifAbsent, int last) {
    long value = type.number(0, Short.BYTES, ifAbsent);
    require(value >= 0 && value <= last, "the unknown unit or mode " + value);
    return (int) value;
  }

  private int size() {
    long size = type.number(0, Integer.BYTES, 0);
    require(size >= 0, "a negative size");
    return (int) size;
  }

  private void require(boolean condition, String otherwise) {
    if (!condition) {
      throw ParsedField.fault(path, otherwise);
    }
  }
}
