package io.udfdispatch.tables.text;

import java.util.Arrays;
import java.util.Locale;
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
  BIGINT(1),
  DOUBLE(2),
  BOOLEAN(4),
  DATE(8),
  TIMESTAMP(16),
  TIMESTAMPTZ(32),
  TIME(64),
  TEXT(0);

  static final int NUMBERS = BIGINT.bit | DOUBLE.bit;
  static final int DATES = DATE.bit | TIMESTAMP.bit | TIMESTAMPTZ.bit;
  static final int ALL = NUMBERS | DATES | BOOLEAN.bit | TIME.bit;

  final int bit;

  ColumnType(int bit) {
    this.bit = bit;
  }

  static ColumnType firstOf(int types) {
    return Arrays.stream(values()).filter(type -> type.isIn(types)).findFirst().orElse(TEXT);
  }

  boolean isIn(int types) {
    return (types & bit) != 0;
  }

  String word() {
    return name().toLowerCase(Locale.ROOT);
  }

  Field field(String name) {
    ArrowType type =
        switch (this) {
          case BIGINT -> MinorType.BIGINT.getType();
          case DOUBLE -> MinorType.FLOAT8.getType();
          case BOOLEAN -> MinorType.BIT.getType();
          case DATE -> MinorType.DATEDAY.getType();
          case TIMESTAMP -> MinorType.TIMESTAMPMICRO.getType();
          case TIMESTAMPTZ -> new ArrowType.Timestamp(TimeUnit.MICROSECOND, "UTC");
          case TIME -> MinorType.TIMEMICRO.getType();
          case TEXT -> MinorType.VARCHAR.getType();
        };
    return Field.nullable(name, type);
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
