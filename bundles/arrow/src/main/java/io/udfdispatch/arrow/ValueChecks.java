package io.udfdispatch.arrow;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.function.IntUnaryOperator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.Dictionary;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * Finds the values that their Arrow type does not allow, at any depth and in dictionaries too.
 * Readers and writers assume that there are none, and alter them or write a file that cannot be
 * read.
 *
 * <p>One instance serves the batches of one {@link BatchDecoder}, which has already checked their
 * lengths and offsets. Not thread-safe.
 */
public final class ValueChecks {
  private static final String NOT_TEXT =
      "text that is not UTF-8. Cut text only between characters, or return the bytes as binary.";
  private static final Duration DAY = Duration.ofDays(1);
  private static final int MOST_DIGITS = 77;

  // Where the parts of a view lie, after its size.
  private static final int VIEW_INLINE = 4;
  private static final int VIEW_BUFFER = 8;
  private static final int VIEW_OFFSET = 12;

  private final Utf8Check utf8 = new Utf8Check();

  /** The decoder makes a new object whenever a dictionary changes. */
  private final Map<Long, Dictionary> checkedDictionaries = new HashMap<>();

  /**
   * Checks every value that is not null.
   *
   * @throws ArrowDataException that names the column
   */
  public void check(VectorSchemaRoot batch, DictionaryProvider dictionaries) {
    List<Field> fields = Schemas.of(batch, dictionaries).getFields();
    List<Column> columns = Vectors.view(fields, batch);
    for (int i = 0; i < fields.size(); i++) {
      Field field = fields.get(i);
      checkColumn(field.getName(), field, columns.get(i));
      checkNewDictionaries(field.getName(), field, dictionaries);
    }
  }

  @SuppressWarnings("ReferenceEquality") // Dictionary.equals would read every value.
  private void checkNewDictionaries(String path, Field field, DictionaryProvider dictionaries) {
    if (field.getDictionary() != null) {
      long id = field.getDictionary().getId();
      Dictionary current = Schemas.dictionary(field, dictionaries);
      if (checkedDictionaries.get(id) != current) {
        checkColumn(path, Schemas.values(field), Dictionaries.values(field, dictionaries));
        checkedDictionaries.put(id, current);
      }
    }
    for (Field child : field.getChildren()) {
      checkNewDictionaries(path + "." + child.getName(), child, dictionaries);
    }
  }

  private void checkColumn(String path, Field field, Column column) {
    if (field.getDictionary() != null) {
      return;
    }
    Optional<String> problem = problem(Layout.storageType(field), Layout.of(field).width(), column);
    if (problem.isPresent()) {
      throw new ArrowDataException("Column \"%s\" has %s".formatted(path, problem.get()));
    }
    for (int i = 0; i < field.getChildren().size(); i++) {
      Field child = field.getChildren().get(i);
      checkColumn(path + "." + child.getName(), child, column.child(i));
    }
  }

  private Optional<String> problem(ArrowType type, int width, Column column) {
    return switch (type.getTypeID()) {
      case Utf8, LargeUtf8 -> unless(isText(column, width), NOT_TEXT);
      case Utf8View -> unless(everyValue(column, row -> isTextView(column, row)), NOT_TEXT);
      case Decimal ->
          unless(
              fitsPrecision(column, width, ((ArrowType.Decimal) type).getPrecision()),
              "a decimal with more digits than its type's precision. Round it, or widen the type.");
      case Time ->
          unless(
              isWithinDay(column, width, ((ArrowType.Time) type).getUnit()),
              "a time of day that is negative, or 24 hours or more. Return it as a duration.");
      case Date ->
          unless(
              ((ArrowType.Date) type).getUnit() == DateUnit.DAY
                  || everyValue(column, row -> column.integer(1, width, row) % DAY.toMillis() == 0),
              "a date that is not a whole day. Return it as a timestamp.");
      case Map ->
          unless(
              column.child(0).nullCount() == 0 && column.child(0).child(0).nullCount() == 0,
              "a map with a null key. Leave that entry out.");
      default -> Optional.empty();
    };
  }

  private boolean isText(Column column, int width) {
    ByteBuffer bytes = column.buffer(2);
    IntUnaryOperator offset = row -> (int) column.integer(1, width, row);
    int end = offset.applyAsInt(column.length());
    // One pass over all values is much faster. It is not enough if a null hides other bytes.
    boolean validAsWhole = utf8.isValid(bytes, offset.applyAsInt(0), end);
    for (int row = 1; validAsWhole && row < column.length(); row++) {
      int start = offset.applyAsInt(row);
      validAsWhole = start == end || Utf8Check.startsCharacter(bytes.get(start));
    }
    return validAsWhole
        || everyValue(
            column, row -> utf8.isValid(bytes, offset.applyAsInt(row), offset.applyAsInt(row + 1)));
  }

  private boolean isTextView(Column column, int row) {
    ByteBuffer views = column.buffer(1);
    int view = row * Layout.VIEW_BYTES;
    int size = views.getInt(view);
    if (size <= Layout.INLINE_VIEW_BYTES) {
      return utf8.isValid(views, view + VIEW_INLINE, view + VIEW_INLINE + size);
    }
    int start = views.getInt(view + VIEW_OFFSET);
    return utf8.isValid(column.buffer(2 + views.getInt(view + VIEW_BUFFER)), start, start + size);
  }

  private static boolean fitsPrecision(Column column, int width, int precision) {
    // No decimal holds more digits, and a schema can claim any number.
    BigInteger limit = BigInteger.TEN.pow(Math.max(0, Math.min(precision, MOST_DIGITS)));
    long smallLimit = limit.min(BigInteger.valueOf(Long.MAX_VALUE)).longValue();
    ByteBuffer values = column.buffer(1);
    return everyValue(
        column,
        row ->
            isSmallDecimal(values, width, row, smallLimit)
                || unscaled(values, width, row).abs().compareTo(limit) < 0);
  }

  /** A quick check for the usual case: a decimal of 128 bits whose value fits a long. */
  private static boolean isSmallDecimal(ByteBuffer values, int width, int row, long limit) {
    if (width != 2 * Long.BYTES) {
      return false;
    }
    long low = values.getLong(row * width);
    long high = values.getLong(row * width + Long.BYTES);
    return high == low >> (Long.SIZE - 1) && low > -limit && low < limit;
  }

  private static BigInteger unscaled(ByteBuffer values, int width, int row) {
    byte[] bigEndian = new byte[width];
    for (int i = 0; i < width; i++) {
      bigEndian[i] = values.get((row + 1) * width - 1 - i);
    }
    return new BigInteger(bigEndian);
  }

  private static boolean isWithinDay(Column column, int width, TimeUnit unit) {
    long day =
        switch (unit) {
          case SECOND -> DAY.toSeconds();
          case MILLISECOND -> DAY.toMillis();
          case MICROSECOND -> DAY.toNanos() / 1000;
          case NANOSECOND -> DAY.toNanos();
        };
    return everyValue(
        column,
        row -> {
          long time = column.integer(1, width, row);
          return time >= 0 && time < day;
        });
  }

  private static boolean everyValue(Column column, IntPredicate isAllowed) {
    for (int row = 0; row < column.length(); row++) {
      if (column.isValid(row) && !isAllowed.test(row)) {
        return false;
      }
    }
    return true;
  }

  private static Optional<String> unless(boolean allowed, String problem) {
    return allowed ? Optional.empty() : Optional.of(problem);
  }
}
