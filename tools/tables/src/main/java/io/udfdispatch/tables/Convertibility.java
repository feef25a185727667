package io.udfdispatch.tables;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.DateMilliVector;
import org.apache.arrow.vector.DurationVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.FloatingPointVector;
import org.apache.arrow.vector.IntervalMonthDayNanoVector;
import org.apache.arrow.vector.TimeStampNanoTZVector;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.Types.MinorType;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/** Refuses the Arrow data that DuckDB would crash on, or would alter silently. */
final class Convertibility {
  private static final int DECIMAL_BITS = 128;
  private static final int NANOS_PER_MICROSECOND = 1000;
  private static final int NANOS_PER_MILLISECOND = 1_000_000;
  private static final int MILLIS_PER_DAY = 86_400_000;

  private final Object target;
  private final Format format;

  Convertibility(Object target, Format format) {
    this.target = target;
    this.format = format;
  }

  void checkType(Field field) {
    ArrowType type = field.getType();
    if (type instanceof ArrowType.ListView
        || type instanceof ArrowType.LargeListView
        || type instanceof ArrowType.Union
        || type.equals(MinorType.FLOAT2.getType())
        // DuckDB reads its days and its milliseconds as one number.
        || type.equals(MinorType.INTERVALDAY.getType())
        || (type instanceof ArrowType.Decimal decimal
            && (decimal.getBitWidth() != DECIMAL_BITS || decimal.getScale() < 0))) {
      throw refusal(field, "has the type " + type + ", which cannot be converted");
    }
    List<Field> children = field.getChildren();
    if (type instanceof ArrowType.Struct
        && children.stream().map(Field::getName).distinct().count() < children.size()) {
      throw refusal(field, "has fields that share a name");
    }
    children.forEach(this::checkType);
  }

  void checkValues(FieldVector column) {
    checkValues(column.getField(), column);
  }

  private void checkValues(Field column, FieldVector vector) {
    if (vector instanceof TimeStampNanoTZVector) {
      checkTimes(column, vector, NANOS_PER_MICROSECOND, "nanoseconds");
    } else if (vector instanceof DateMilliVector) {
      // DuckDB keeps the days in 32 bits.
      if (times(vector).anyMatch(time -> Math.abs(time / MILLIS_PER_DAY) >= Integer.MAX_VALUE)) {
        throw refusal(column, "has a date that is millions of years away");
      }
    } else if (vector instanceof IntervalMonthDayNanoVector) {
      checkSpans(column, vector, 1);
    } else if (vector instanceof DurationVector spans) {
      checkSpans(column, vector, nanosIn(spans.getUnit()));
    } else if (vector instanceof FloatingPointVector numbers && format == Format.JSONL) {
      for (int row = 0; row < vector.getValueCount(); row++) {
        if (!vector.isNull(row) && !Double.isFinite(numbers.getValueAsDouble(row))) {
          throw TableException.writing(
              target,
              "the column '%s' holds %s, which JSON cannot express. Return null in its place, or write CSV, Parquet or Arrow."
                  .formatted(column.getName(), numbers.getValueAsDouble(row)));
        }
      }
    }
    vector.getChildrenFromFields().forEach(child -> checkValues(column, child));
  }

  /** DuckDB keeps a span in microseconds, and Parquet in an unsigned 32 bits of milliseconds. */
  private void checkSpans(Field column, FieldVector vector, long nanosPerUnit) {
    checkTimes(column, vector, Math.max(1, NANOS_PER_MICROSECOND / nanosPerUnit), "nanoseconds");
    if (format == Format.PARQUET) {
      checkTimes(column, vector, Math.max(1, NANOS_PER_MILLISECOND / nanosPerUnit), "microseconds");
      long longest = 0xFFFF_FFFFL * NANOS_PER_MILLISECOND / nanosPerUnit;
      if (times(vector).anyMatch(span -> span < 0 || span > longest)) {
        throw refusal(
            column,
            "has a span below zero or above 49 days, which Parquet's intervals cannot hold");
      }
    }
  }

  private void checkTimes(Field column, FieldVector vector, long step, String lost) {
    if (step > 1 && times(vector).anyMatch(time -> time % step != 0)) {
      throw refusal(column, "would lose its " + lost);
    }
  }

  /** In dates, zoned times, durations and intervals alike, a value ends in its smallest unit. */
  private static LongStream times(FieldVector vector) {
    long width = ((BaseFixedWidthVector) vector).getTypeWidth();
    return IntStream.range(0, vector.getValueCount())
        .filter(row -> !vector.isNull(row))
        .mapToLong(row -> vector.getDataBuffer().getLong((row + 1) * width - Long.BYTES));
  }

  private static long nanosIn(TimeUnit unit) {
    return switch (unit) {
      case SECOND -> 1_000_000_000;
      case MILLISECOND -> NANOS_PER_MILLISECOND;
      case MICROSECOND -> NANOS_PER_MICROSECOND;
      case NANOSECOND -> 1;
    };
  }

  private TableException refusal(Field field, String cause) {
    return TableException.writing(
        target, "the column '" + field.getName() + "' " + cause + ". Write an Arrow file.");
  }
}
