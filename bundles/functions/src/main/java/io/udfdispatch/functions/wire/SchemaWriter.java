package io.udfdispatch.functions.wire;

import com.google.flatbuffers.FlatBufferBuilder;
import io.udfdispatch.functions.wire.ColumnType.Kind;
import java.util.List;
import java.util.TreeMap;
import org.apache.arrow.flatbuf.Date;
import org.apache.arrow.flatbuf.DateUnit;
import org.apache.arrow.flatbuf.Decimal;
import org.apache.arrow.flatbuf.Duration;
import org.apache.arrow.flatbuf.Endianness;
import org.apache.arrow.flatbuf.Field;
import org.apache.arrow.flatbuf.FloatingPoint;
import org.apache.arrow.flatbuf.Int;
import org.apache.arrow.flatbuf.KeyValue;
import org.apache.arrow.flatbuf.MessageHeader;
import org.apache.arrow.flatbuf.Precision;
import org.apache.arrow.flatbuf.Schema;
import org.apache.arrow.flatbuf.Time;
import org.apache.arrow.flatbuf.TimeUnit;
import org.apache.arrow.flatbuf.Timestamp;
import org.apache.arrow.flatbuf.Type;

/** Writes a Schema message. Every field may be null, except where Arrow forbids that. */
public final class SchemaWriter {
  private record Member(byte number, int table) {}

  private final FlatBufferBuilder builder = new FlatBufferBuilder();

  private SchemaWriter() {}

  public static byte[] write(List<ColumnType> columns) {
    SchemaWriter writer = new SchemaWriter();
    int fields = writer.fields(columns, Kind.STRUCT, true);
    int schema = Schema.createSchema(writer.builder, Endianness.Little, fields, 0, 0);
    return Envelope.around(writer.builder, MessageHeader.Schema, schema, 0);
  }

  /** A map's entries may not be null, and neither may the first field of each, its key. */
  private int fields(List<ColumnType> columns, Kind parent, boolean isParentNullable) {
    int[] tables = new int[columns.size()];
    for (int index = 0; index < tables.length; index++) {
      boolean isKey = !isParentNullable && parent == Kind.STRUCT && index == 0;
      tables[index] = field(columns.get(index), parent != Kind.MAP && !isKey, parent == Kind.MAP);
    }
    return builder.createVectorOfTables(tables);
  }

  private int field(ColumnType column, boolean isNullable, boolean isEntry) {
    int children = fields(column.children(), column.kind(), !isEntry);
    int[] metadata =
        new TreeMap<>(column.metadata())
            .entrySet().stream()
                .mapToInt(
                    entry ->
                        KeyValue.createKeyValue(
                            builder,
                            builder.createString(entry.getKey()),
                            builder.createString(entry.getValue())))
                .toArray();
    Member type = type(column);
    return Field.createField(
        builder,
        builder.createString(column.name()),
        isNullable,
        type.number(),
        type.table(),
        0,
        children,
        builder.createVectorOfTables(metadata));
  }

  private Member type(ColumnType column) {
    short micros = TimeUnit.MICROSECOND;
    return switch (column.kind()) {
      case NULL -> bare(Type.Null);
      case BOOLEAN -> bare(Type.Bool);
      case TEXT -> bare(Type.Utf8);
      case BINARY -> bare(Type.Binary);
      case LIST -> bare(Type.List);
      case MAP -> bare(Type.Map);
      case STRUCT -> bare(Type.Struct_);
      case INTEGER -> new Member(Type.Int, Int.createInt(builder, column.bits(), true));
      case FLOAT ->
          new Member(
              Type.FloatingPoint,
              FloatingPoint.createFloatingPoint(
                  builder, column.bits() == Float.SIZE ? Precision.SINGLE : Precision.DOUBLE));
      case DECIMAL ->
          new Member(
              Type.Decimal,
              Decimal.createDecimal(
                  builder, ColumnType.DECIMAL_DIGITS, column.scale(), column.bits()));
      case DATE -> new Member(Type.Date, Date.createDate(builder, DateUnit.DAY));
      case TIME -> new Member(Type.Time, Time.createTime(builder, micros, Long.SIZE));
      case TIMESTAMP -> new Member(Type.Timestamp, Timestamp.createTimestamp(builder, micros, 0));
      case INSTANT ->
          new Member(
              Type.Timestamp,
              Timestamp.createTimestamp(builder, micros, builder.createString("UTC")));
      case DURATION -> new Member(Type.Duration, Duration.createDuration(builder, micros));
      case UNSIGNED, OTHER -> throw new IllegalArgumentException("No Java type is sent as that.");
    };
  }

  private Member bare(byte number) {
    builder.startTable(0);
    return new Member(number, builder.endTable());
  }
}
