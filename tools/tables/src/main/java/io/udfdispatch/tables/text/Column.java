package io.udfdispatch.tables.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.udfdispatch.tables.text.TextOptions.DateOrder;
import io.udfdispatch.tables.text.TextOptions.Decimal;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VarCharVector;
import org.jspecify.annotations.Nullable;

/**
 * A column of text. It observes all of its values, is given one of the readings that hold them all,
 * and then converts them.
 */
final class Column {
  /** Once misfits lead by this many, the column is plainly prose and is no longer parsed. */
  private static final int PROSE_LEAD = 100;

  /** A value to show to the user. */
  record Example(String text, long line) {
    @Override
    public String toString() {
      return Notes.quote(text) + " on line " + line;
    }
  }

  /** A spelling, and the types that hold every value so far when it is read that way. */
  static final class Reading {
    private final Spelling spelling;
    private int types;
    private @Nullable Example grouped;

    private Reading(Spelling spelling, int types) {
      this.spelling = spelling;
      this.types = types;
    }

    ColumnType type() {
      return ColumnType.firstOf(types);
    }

    boolean holds() {
      return types != 0;
    }

    Optional<Example> grouped() {
      return Optional.ofNullable(grouped);
    }

    private @Nullable Value observe(String text, long line) {
      Value value = spelling.parse(text, types);
      types &= value == null ? 0 : value.types();
      if (value != null && value.grouped() && grouped == null) {
        grouped = new Example(text, line);
      }
      return value;
    }
  }

  /** With a decimal point, and the day first. */
  final Reading usual;

  /** With a decimal comma, and the month first. */
  final Reading other;

  private final String name;
  private final int candidates;
  private final @Nullable ColumnType forced;
  private final List<String> nulls;
  private final boolean blanksAreNull;
  private long typed;
  private long misfits;
  private boolean allLikeSerials = true;
  private @Nullable Example first;
  private @Nullable Example marker;
  private @Nullable Example ambiguous;
  private @Nullable Example decisive;
  private @Nullable Example misfit;
  private Reading chosen;
  private ColumnType type = ColumnType.TEXT;

  private Column(
      String name,
      int inferred,
      @Nullable ColumnType forced,
      boolean blanksAreNull,
      TextOptions options) {
    this.name = name;
    this.forced = forced;
    this.blanksAreNull = blanksAreNull;
    nulls = options.nulls;
    candidates = forced == null ? inferred : forced.bit;
    // A flag makes the two readings agree on what it settles.
    DateOrder order = options.dateOrder;
    char usualMark = options.decimal == Decimal.COMMA ? ',' : '.';
    char otherMark = options.decimal == Decimal.POINT ? '.' : ',';
    usual =
        new Reading(
            new Spelling(
                usualMark, order == null ? DateOrder.DMY : order, order != null, forced != null),
            candidates);
    other =
        new Reading(
            new Spelling(
                otherMark, order == null ? DateOrder.MDY : order, order != null, forced != null),
            candidates);
    chosen = usual;
  }

  /** A column of a delimited file, where any value may be of any type. */
  static Column ofFields(String name, TextOptions options) {
    return new Column(name, ColumnType.ALL, options.typeOf(name).orElse(null), true, options);
  }

  /** JSON strings, which can only be dates and times besides. */
  static Column ofStrings(String name, TextOptions options) {
    ColumnType forced = options.typeOf(name).orElse(null);
    return new Column(
        name,
        ColumnType.DATES | ColumnType.TIME.bit,
        forced,
        forced != null && forced != ColumnType.TEXT,
        options);
  }

  /** JSON numbers, which have one spelling. */
  static Column ofNumbers(String name) {
    TextOptions options = new TextOptions();
    options.decimal = Decimal.POINT;
    return new Column(name, ColumnType.NUMBERS, null, false, options);
  }

  void observe(String field, long line) {
    String text = field.strip();
    if (isNull(text) || (blanksAreNull && text.isEmpty())) {
      return;
    }
    if (blanksAreNull && Spelling.isMarker(text)) {
      marker = marker == null ? new Example(text, line) : marker;
      return;
    }
    first = first == null ? new Example(text, line) : first;
    if (usual.holds() || other.holds()) {
      narrow(text, line);
    }
    if (usual.holds() || other.holds()) {
      typed++;
    } else if (forced == null && misfits < typed + PROSE_LEAD) {
      boolean fits =
          !text.isEmpty()
              && (usual.spelling.parse(text, candidates) != null
                  || Spelling.fitsAny(text, candidates));
      typed += fits ? 1 : 0;
      misfits += fits ? 0 : 1;
    }
  }

  private void narrow(String text, long line) {
    if (text.isEmpty()) {
      usual.types = 0;
      other.types = 0;
    }
    Value one = usual.observe(text, line);
    Value another = other.observe(text, line);
    if (usual.holds() && other.holds()) {
      if (ambiguous == null && !Objects.equals(one, another)) {
        ambiguous = new Example(text, line);
      }
    } else if (usual.holds() || other.holds()) {
      decisive = decisive == null ? new Example(text, line) : decisive;
    } else {
      misfit = new Example(text, line);
      if (forced != null) {
        throw new TextException(
            "the column %s has %s, which is not a %s like the rest. Correct it, add --null %s, or see --decimal and --date-order."
                .formatted(Notes.quote(name), misfit, forced.word(), Notes.shellWord(text)));
      }
    }
    Value value = one == null ? another : one;
    // A spreadsheet's numbers for the years 1990 to 2049.
    allLikeSerials &= value != null && value.real() >= 32_874 && value.real() < 54_789;
  }

  /** Ends the observing. */
  void choose(Reading reading) {
    chosen = reading;
    type = first == null && forced == null ? ColumnType.TEXT : reading.type();
  }

  void write(String field, FieldVector vector, int index) {
    if (type == ColumnType.TEXT) {
      if (!(blanksAreNull && field.isEmpty()) && (nulls.isEmpty() || !isNull(field.strip()))) {
        ((VarCharVector) vector).setSafe(index, field.getBytes(UTF_8));
      }
      return;
    }
    String text = field.strip();
    if (text.isEmpty() || isNull(text) || (marker != null && Spelling.isMarker(text))) {
      return;
    }
    Value value = chosen.spelling.parse(text, type.bit);
    if (value == null) {
      throw TextException.changed();
    }
    type.write(value, vector, index);
  }

  boolean isNull(String text) {
    return !nulls.isEmpty() && nulls.contains(text);
  }

  String name() {
    return name;
  }

  ColumnType type() {
    return type;
  }

  boolean isForced() {
    return forced != null;
  }

  boolean isForcedToNumbers() {
    return forced != null && forced.isIn(ColumnType.NUMBERS);
  }

  boolean isEmpty() {
    return first == null && marker == null;
  }

  Optional<Example> first() {
    return Optional.ofNullable(first);
  }

  /** The first word such as NA. */
  Optional<Example> marker() {
    return Optional.ofNullable(marker);
  }

  /** If both readings hold, the first value on which they differ. */
  Optional<Example> ambiguous() {
    return Optional.ofNullable(usual.holds() && other.holds() ? ambiguous : null);
  }

  /** If just one reading holds, the value that ruled out the other. */
  Optional<Example> decisive() {
    return Optional.ofNullable(usual.holds() != other.holds() ? decisive : null);
  }

  /** If most values have a type, the first that kept the column from having one. */
  Optional<Example> spoiler() {
    return Optional.ofNullable(typed > misfits ? misfit : null);
  }

  boolean isLikeSerialDates() {
    return allLikeSerials && type.isIn(ColumnType.NUMBERS);
  }
}
