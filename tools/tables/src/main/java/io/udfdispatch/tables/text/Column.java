package io.udfdispatch.tables.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.udfdispatch.support.text.Text;
import io.udfdispatch.tables.text.TextOptions.DateOrder;
import io.udfdispatch.tables.text.TextOptions.Decimal;
import java.util.Objects;
import java.util.regex.Pattern;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VarCharVector;
import org.jspecify.annotations.Nullable;

/**
 * A column of a text file. It observes all of its values, is given one of the readings that hold
 * them all, and then converts them.
 */
final class Column {
  /** When untyped values outnumber typed ones by this many, values are no longer counted. */
  private static final int UNTYPED_MARGIN = 100;

  private static final Pattern CODE = Pattern.compile("\\+?\\d+");
  private static final Pattern DATE_NAME =
      Pattern.compile("(?i).*(date|datum|time|day|_at$|_on$).*");
  private static final Pattern LONG_FRACTION = Pattern.compile("\\d+[.,]\\d{6,}");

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

    boolean hasThousands() {
      return grouped != null;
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
  private final TextOptions options;
  private final boolean blanksAreNull;
  private long typed;
  private long untyped;
  private boolean allLikeSerials = true;
  private @Nullable Example first;

  /** The first word such as NA. */
  private @Nullable Example nullWord;

  /** The first value to which the two readings give different meanings. */
  private @Nullable Example ambiguous;

  /** The value that ruled out one of the two readings. */
  private @Nullable Example decisive;

  /** The value that ruled out every type but text. */
  private @Nullable Example firstUntyped;

  private Reading chosen;
  private ColumnType type = ColumnType.TEXT;

  private Column(String name, int inferred, boolean blanksAreNull, TextOptions options) {
    this.name = name;
    this.options = options;
    this.blanksAreNull = blanksAreNull;
    forced = options.typeOf(name);
    candidates = forced == null ? inferred : forced.bit;
    usual =
        new Reading(Spelling.of(options, Decimal.POINT, DateOrder.DMY, forced != null), candidates);
    other =
        new Reading(Spelling.of(options, Decimal.COMMA, DateOrder.MDY, forced != null), candidates);
    chosen = usual;
  }

  /** A column of a delimited file, where any value may be of any type. */
  static Column ofFields(String name, TextOptions options) {
    return new Column(name, ColumnType.ALL, true, options);
  }

  /** JSON strings, which are text, dates or times, unless the user gives another type. */
  static Column ofStrings(String name, TextOptions options) {
    ColumnType forced = options.typeOf(name);
    boolean blanksAreNull = forced != null && forced != ColumnType.TEXT;
    return new Column(name, ColumnType.DATES | ColumnType.TIME.bit, blanksAreNull, options);
  }

  /** JSON numbers, which have one spelling. */
  static Column ofNumbers(String name) {
    TextOptions options = new TextOptions();
    options.decimal = Decimal.POINT;
    return new Column(name, ColumnType.NUMBERS, false, options);
  }

  void observe(String field, long line) {
    String text = field.strip();
    if (isNull(text) || (blanksAreNull && text.isEmpty())) {
      return;
    }
    if (blanksAreNull && Spelling.isNullWord(text)) {
      nullWord = nullWord == null ? new Example(text, line) : nullWord;
      return;
    }
    first = first == null ? new Example(text, line) : first;
    if (usual.holds() || other.holds()) {
      narrow(text, line);
    }
    if (usual.holds() || other.holds()) {
      typed++;
    } else if (forced == null && untyped < typed + UNTYPED_MARGIN) {
      boolean fits =
          !text.isEmpty()
              && (usual.spelling.parse(text, candidates) != null
                  || Spelling.fitsAny(text, candidates));
      typed += fits ? 1 : 0;
      untyped += fits ? 0 : 1;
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
      firstUntyped = new Example(text, line);
      if (forced != null) {
        throw new TextException(
            "the column %s has %s, which is not a %s like the rest. Correct it, add --null %s, or see --decimal and --date-order."
                .formatted(
                    Notes.quote(name), firstUntyped, Text.word(forced), Notes.shellWord(text)));
      }
    }
    Value value = one == null ? another : one;
    // A spreadsheet's numbers for the years 1990 to 2049.
    allLikeSerials &= value != null && value.real() >= 32_874 && value.real() < 54_789;
  }

  /** Fixes the type, after the last value, and tells the user what was inferred. */
  void choose(Reading reading, Notes notes) {
    chosen = reading;
    type = first == null && forced == null ? ColumnType.TEXT : reading.type();
    if (forced == null && type == ColumnType.TEXT) {
      noteText(notes);
    } else if (forced == null) {
      noteTyped(notes);
    }
  }

  private void noteTyped(Notes notes) {
    String keep = Notes.typeFlag(name, "text") + " keeps it as it is.";
    boolean isNumbers = type.isIn(ColumnType.NUMBERS);
    if (isNumbers && options.decimal == null && chosen.grouped != null) {
      notes.add(
          "groups",
          name,
          "is read with thousands separators, as in %s. --decimal changes that, and %s"
              .formatted(chosen.grouped, keep));
    } else if (isNumbers && options.decimal == null && chosen.equals(other)) {
      Example example = decisive == null ? ambiguous : decisive;
      notes.add("commas", name, "is read with decimal commas, as in " + example + ". " + keep);
    }
    if (type.isIn(ColumnType.DATES) && decisive != null) {
      String part = chosen.equals(usual) ? "day" : "month";
      notes.add(part, name, "is read " + part + " first, because of " + decisive + ".");
    }
    if (isNumbers
        && allLikeSerials
        && (DATE_NAME.matcher(name).matches() || matches(LONG_FRACTION, first))) {
      notes.add(
          "serials",
          name,
          "has %s, read as a number. If it is a spreadsheet's date, add %s."
              .formatted(first, Notes.typeFlag(name, "timestamp")));
    }
    if (nullWord != null) {
      notes.add("nulls", name, "has " + nullWord + ", read as null.");
    }
  }

  private void noteText(Notes notes) {
    if (nullWord != null) {
      notes.add(
          "null words",
          name,
          "has %s, kept as text. Add --null %s if it means null, or %s if not."
              .formatted(nullWord, Notes.shellWord(nullWord.text()), Notes.typeFlag(name, "text")));
    }
    // Codes such as 123 and 007 are expected to be text, and need no note.
    boolean isCodes = matches(CODE, first) && matches(CODE, firstUntyped);
    if (firstUntyped != null && typed > untyped && !isCodes) {
      notes.add(
          "untyped",
          name,
          "is text, because no type holds both %s and its other values. See --null and --type."
              .formatted(firstUntyped));
    }
    if (first != null && options.dateOrder == null && Spelling.isShortDate(first.text())) {
      notes.add(
          "years",
          name,
          "has %s, kept as text. If it is a date, add --date-order dmy, mdy or ymd."
              .formatted(first));
    }
  }

  private static boolean matches(Pattern pattern, @Nullable Example example) {
    return example != null && pattern.matcher(example.text()).matches();
  }

  void write(String field, FieldVector vector, int index) {
    if (type == ColumnType.TEXT) {
      if (!(blanksAreNull && field.isEmpty())
          && (options.nulls.isEmpty() || !isNull(field.strip()))) {
        ((VarCharVector) vector).setSafe(index, field.getBytes(UTF_8));
      }
      return;
    }
    String text = field.strip();
    if (text.isEmpty() || isNull(text) || (nullWord != null && Spelling.isNullWord(text))) {
      return;
    }
    Value value = chosen.spelling.parse(text, type.bit);
    if (value == null) {
      throw TextException.changed();
    }
    type.write(value, vector, index);
  }

  boolean isNull(String text) {
    return !options.nulls.isEmpty() && options.nulls.contains(text);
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
    return first == null && nullWord == null;
  }

  /** If both readings hold, the first value on which they differ. */
  @Nullable Example ambiguous() {
    return usual.holds() && other.holds() ? ambiguous : null;
  }
}
