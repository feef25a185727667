package io.udfdispatch.validation;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.IntervalUnit;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.Types.MinorType;
import org.apache.arrow.vector.types.UnionMode;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;

/** Arrow Java's fields. */
final class Types {
  static final Field INT = field("int", new ArrowType.Int(32, true));
  static final Field TEXT = field("text", new ArrowType.Utf8());
  static final Field TEXT_VIEW = field("view", new ArrowType.Utf8View());
  static final Field NULL = field("null", new ArrowType.Null());
  static final Field LIST = field("list", new ArrowType.List(), INT);
  static final Field LIST_VIEW = field("lists", new ArrowType.ListView(), INT);
  static final Field PAIRS = field("pairs", new ArrowType.FixedSizeList(2), INT);
  static final Field STRUCT = field("struct", new ArrowType.Struct(), INT);
  static final Field RUNS = field("runs", new ArrowType.RunEndEncoded(), required(INT), NULL);
  static final Field DENSE =
      field("dense", new ArrowType.Union(UnionMode.Dense, new int[] {0}), INT);
  static final Field SPARSE =
      field(
          "sparse",
          new ArrowType.Union(UnionMode.Sparse, new int[] {MinorType.INT.ordinal()}),
          INT);
  static final Field MAP =
      field(
          "map",
          new ArrowType.Map(false),
          required(field("entries", new ArrowType.Struct(), required(INT), TEXT)));

  private Types() {}

  /** One field of each type, width and unit. */
  static List<Field> all() {
    List<ArrowType> flat = new ArrayList<>();
    for (int bits = 8; bits <= 64; bits *= 2) {
      flat.addAll(List.of(new ArrowType.Int(bits, true), new ArrowType.Int(bits, false)));
    }
    for (TimeUnit unit : TimeUnit.values()) {
      flat.add(new ArrowType.Time(unit, unit.compareTo(TimeUnit.MILLISECOND) <= 0 ? 32 : 64));
      flat.addAll(List.of(new ArrowType.Timestamp(unit, "UTC"), new ArrowType.Duration(unit)));
    }
    List.of(FloatingPointPrecision.values()).forEach(p -> flat.add(new ArrowType.FloatingPoint(p)));
    List.of(DateUnit.values()).forEach(unit -> flat.add(new ArrowType.Date(unit)));
    List.of(IntervalUnit.values()).forEach(unit -> flat.add(new ArrowType.Interval(unit)));
    flat.addAll(
        List.of(
            new ArrowType.Bool(),
            new ArrowType.Decimal(38, 18, 128),
            new ArrowType.Decimal(76, -2, 256),
            new ArrowType.FixedSizeBinary(5),
            new ArrowType.Binary(),
            new ArrowType.LargeBinary(),
            new ArrowType.LargeUtf8(),
            new ArrowType.BinaryView()));
    List<Field> all = new ArrayList<>(flat.stream().map(type -> field("flat", type)).toList());
    all.addAll(List.of(NULL, TEXT, TEXT_VIEW, LIST, LIST_VIEW, PAIRS, STRUCT, RUNS, MAP));
    all.addAll(List.of(DENSE, SPARSE, field("nested", new ArrowType.Struct(), MAP, TEXT_VIEW)));
    all.add(field("large", new ArrowType.LargeList(), TEXT));
    all.add(field("large", new ArrowType.LargeListView(), TEXT));
    return all;
  }

  static Field field(String name, ArrowType type, Field... children) {
    return new Field(name, FieldType.nullable(type), List.of(children));
  }

  static Field required(Field field) {
    return new Field(field.getName(), FieldType.notNullable(field.getType()), field.getChildren());
  }

  /** With indexes of one byte. */
  static Field encoded(Field values, long id, boolean signed) {
    DictionaryEncoding encoding = new DictionaryEncoding(id, false, new ArrowType.Int(8, signed));
    return new Field(
        values.getName(), new FieldType(true, values.getType(), encoding), values.getChildren());
  }

  static ByteBuffer schema(Field... fields) {
    return ByteBuffer.wrap(new Schema(List.of(fields), Map.of("k", "v")).serializeAsMessage());
  }
}
