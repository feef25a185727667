package io.udfdispatch.cli.table;

import java.util.List;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.DurationVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.IntervalMonthDayNanoVector;
import org.apache.arrow.vector.TimeStampNanoTZVector;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/** Refuses the Arrow data that DuckDB would crash on, or would alter without a word. */
final class Convertibility {
  private static final int DECIMAL_BITS = 128;
  private static final int NANOS_PER_MICROSECOND = 1000;

  private final Object target;

  Convertibility(Object target) {
    this.target = target;
  }

  void checkType(Field field) {
    ArrowType type = field.getType();
    if (type instanceof ArrowType.ListView
        || type instanceof ArrowType.LargeListView
        || type instanceof ArrowType.Union
        || (type instanceof ArrowType.Decimal decimal && decimal.getBitWidth() != DECIMAL_BITS)) {
      throw refusal(field, "has the type " + type + ", which cannot be converted");
    }
    List<Field> children = field.getChildren();
    if (type instanceof ArrowType.Struct
        && children.stream().map(Field::getName).distinct().count() < children.size()) {
      throw refusal(field, "has fields that share a name");
    }
    children.forEach(this::checkType);
  }

  /** Zoned times, durations and intervals are kept in microseconds. */
  void checkValues(FieldVector vector) {
    if (vector instanceof TimeStampNanoTZVector
        || vector instanceof IntervalMonthDayNanoVector
        || (vector instanceof DurationVector times && times.getUnit() == TimeUnit.NANOSECOND)) {
      long width = ((BaseFixedWidthVector) vector).getTypeWidth();
      for (int row = 0; row < vector.getValueCount(); row++) {
        // In all three, a value ends in its nanoseconds.
        long nanos = vector.getDataBuffer().getLong((row + 1) * width - Long.BYTES);
        if (!vector.isNull(row) && nanos % NANOS_PER_MICROSECOND != 0) {
          throw refusal(vector.getField(), "would lose its nanoseconds");
        }
      }
    }
    vector.getChildrenFromFields().forEach(this::checkValues);
  }

  private TableException refusal(Field field, String cause) {
    return TableException.writing(
        target, "the column '" + field.getName() + "' " + cause + ". Write an Arrow file.");
  }
}
