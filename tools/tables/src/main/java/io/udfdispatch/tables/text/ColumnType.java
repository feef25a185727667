package io.udfdispatch.tables.text;

import java.util.Arrays;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.DateDayVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.TimeMicroVector;
import org.apache.arrow.vector.TimeStampVector;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.Types.MinorType;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/** The types of a column of text, in order of preference. A set of them is an int of their bits. */
enum ColumnType {
  BIGINT(1, MinorType.BIGINT.getType()),
  DOUBLE(2, MinorType.FLOAT8.getType()),
  BOOLEAN(4, MinorType.BIT.getType()),
  DATE(8, MinorType.DATEDAY.getType()),
  TIMESTAMP(16, MinorType.TIMESTAMPMICRO.getType()),
  TIMESTAMPTZ(32, new ArrowType.Timestamp(TimeUnit.MICROSECOND, "UTC")),
  TIME(64, MinorType.TIMEMICRO.getType()),
  TEXT(0, MinorType.VARCHAR.getType());

  static final int NUMBERS = BIGINT.bit | DOUBLE.bit;
  static final int DATES = DATE.bit | TIMESTAMP.bit | TIMESTAMPTZ.bit;
  static final int ALL = NUMBERS | DATES | BOOLEAN.bit | TIME.bit;

  final int bit;

  @SuppressWarnings("ImmutableEnumChecker") // Arrow's types are immutable, but not marked so.
  private final ArrowType arrowType;

  ColumnType(int bit, ArrowType arrowType) {
    this.bit = bit;
    this.arrowType = arrowType;
  }

  static ColumnType firstOf(int types) {
    return Arrays.stream(values()).filter(type -> type.isIn(types)).findFirst().orElse(TEXT);
  }

  boolean isIn(int types) {
    return (types & bit) != 0;
  }

  Field field(String name) {
    return Field.nullable(name, arrowType);
  }

  void write(Value value, FieldVector vector, int index) {
    switch (this) {
      case BIGINT -> ((BigIntVector) vector).setSafe(index, value.whole());
      case DOUBLE -> ((Float8Vector) vector).setSafe(index, value.real());
      case BOOLEAN -> ((BitVector) vector).setSafe(index, (int) value.whole());
      case DATE ->
          ((DateDayVector) vector).setSafe(index, (int) (value.whole() / Times.MICROS_PER_DAY));
      case TIMESTAMP, TIMESTAMPTZ -> ((TimeStampVector) vector).setSafe(index, value.whole());
      case TIME -> ((TimeMicroVector) vector).setSafe(index, value.whole());
      case TEXT -> throw new IllegalStateException("Text is written as it is, and has no Value");
    }
  }
}
