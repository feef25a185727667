package io.udfdispatch.functions.wire;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.udfdispatch.functions.wire.ColumnType.Kind;
import io.udfdispatch.validation.Message;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.arrow.flatbuf.Decimal;
import org.apache.arrow.flatbuf.Duration;
import org.apache.arrow.flatbuf.Field;
import org.apache.arrow.flatbuf.Int;
import org.apache.arrow.flatbuf.Schema;
import org.apache.arrow.flatbuf.Time;
import org.apache.arrow.flatbuf.Timestamp;
import org.apache.arrow.flatbuf.Type;

/** Reads the types in a Schema message that has been validated. Widths come with each batch. */
final class SchemaTypes {
  private static final int[] NANOS_IN_UNIT = {1_000_000_000, 1_000_000, 1000, 1};

  private SchemaTypes() {}

  static List<ColumnType> of(Message message) {
    Schema schema = new Schema();
    requireNonNull(
        org.apache.arrow.flatbuf.Message.getRootAsMessage(message.metadata()).header(schema));
    return IntStream.range(0, schema.fieldsLength()).mapToObj(i -> of(schema.fields(i))).toList();
  }

  private static ColumnType of(Field field) {
    List<ColumnType> children =
        IntStream.range(0, field.childrenLength()).mapToObj(i -> of(field.children(i))).toList();
    ColumnType type =
        switch (field.typeType()) {
          case Type.Null -> ColumnType.of(Kind.NULL);
          case Type.Bool -> ColumnType.of(Kind.BOOLEAN);
          case Type.Int ->
              ColumnType.of(
                  ((Int) field.type(new Int())).isSigned() ? Kind.INTEGER : Kind.UNSIGNED);
          case Type.FloatingPoint -> ColumnType.of(Kind.FLOAT);
          case Type.Decimal -> ColumnType.decimal(((Decimal) field.type(new Decimal())).scale());
          case Type.Utf8, Type.LargeUtf8 -> ColumnType.of(Kind.TEXT);
          case Type.Binary, Type.LargeBinary, Type.FixedSizeBinary -> ColumnType.of(Kind.BINARY);
          case Type.Date -> ColumnType.of(Kind.DATE);
          case Type.Time -> inUnit(Kind.TIME, ((Time) field.type(new Time())).unit());
          case Type.Timestamp -> timestamp((Timestamp) field.type(new Timestamp()));
          case Type.Duration ->
              inUnit(Kind.DURATION, ((Duration) field.type(new Duration())).unit());
          case Type.List, Type.LargeList, Type.FixedSizeList ->
              ColumnType.nested(Kind.LIST, children);
          case Type.Map -> ColumnType.nested(Kind.MAP, children);
          case Type.Struct_ -> ColumnType.nested(Kind.STRUCT, children);
          default ->
              new ColumnType(
                  "", Kind.OTHER, 0, 0, List.of(), Map.of("type", Type.name(field.typeType())));
        };
    return type.named(requireNonNullElse(field.name(), ""));
  }

  private static ColumnType timestamp(Timestamp type) {
    boolean hasZone = !requireNonNullElse(type.timezone(), "").isEmpty();
    return inUnit(hasZone ? Kind.INSTANT : Kind.TIMESTAMP, type.unit());
  }

  private static ColumnType inUnit(Kind kind, short unit) {
    return ColumnType.number(kind, NANOS_IN_UNIT[unit]);
  }
}
