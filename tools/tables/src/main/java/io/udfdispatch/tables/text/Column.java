package io.udfdispatch.tables.text;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import io.udfdispatch.support.text.Text;
import io.udfdispatch.tables.text.TextOptions.DateOrder;
import io.udfdispatch.tables.text.TextOptions.Decimal;
import java.nio.CharBuffer;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.arrow.vector.FieldVector;
import org.jspecify.annotations.Nullable;

/**
 * A column of a text file. It takes all values to find their type, and converts them on the way. No
 * other column has a say in its meaning.
 */
final class Column {
  /** What programs write for a missing value. */
  static final Set<String> NULL_WORDS =
      Set.of(
          "NA", "N/A", "n/a", "n.a.", "#N/A", "#NA", "<NA>", "NULL", "null", "None", "NaT", "\\N");

  /** IP addresses and such as 123.456.789, which only look like numbers with thousands marked. */
  private static final Pattern CODE =
      Pattern.compile("((25[0-5]|2[0-4]\\d|1?\\d?\\d)(\\.(?!$)|$)){4}|\\d{3}([. ]\\d{3}){2}");

  /** A value to show to the user. */
  record Example(String text, Place place) {
    @Override
    public String toString() {
      return Notes.quote(text) + " on " + place;
    }
  }

  final String name;
  private final @Nullable ColumnType forced;
  private final TextOptions options;

  /** With a decimal point, and the day first. */
  private final Reading usual;

  /** With a decimal comma, and the month first. */
  private final Reading other;

  private boolean hasOnlyCodes = true;
  private boolean hasTyped;
  private long valuesAfterText;
  private @Nullable Example first;
  private @Nullable Example nullWord;
  private @Nullable Example thousands;

  /** The first value to which the two readings give different meanings. */
  private @Nullable Example ambiguous;

  /** The last value that ruled out a reading. */
  private @Nullable Example decisive;

  private ColumnType boundType = ColumnType.TEXT;
  private @Nullable Cells cells;

  /** The flags outrank the given types, which the column may have beside text. */
  Column(String name, int types, TextOptions options) {
    this.name = name;
    this.options = options;
    forced = options.typeOf(name);
    int candidates = (forced == null ? types : forced.bit) & ColumnType.ALL;
    usual = new Reading(candidates, Decimal.POINT, DateOrder.DMY, forced != null, options);
    other = new Reading(candidates, Decimal.COMMA, DateOrder.MDY, forced != null, options);
  }

  /** Of the values so far. */
  ColumnType type() {
    boolean isText = forced == null && (first == null || hasOnlyCodes);
    return isText ? ColumnType.TEXT : ColumnType.firstOf(reading().types);
  }

  /** Values that were written under another meaning are out of date. */
  Object meaning() {
    return List.of(this, type(), type() != ColumnType.TEXT && usual.types == 0);
  }

  boolean isEmpty() {
    return first == null && nullWord == null;
  }

  /** From now on the values are kept, in the type that they have so far, or they are not. */
  void bind(boolean keeps) {
    boundType = type();
    cells = keeps ? requireNonNullElseGet(cells, Cells::new) : null;
  }

  /** Hands over the values that were kept. */
  void moveTo(FieldVector vector, int rows) {
    requireNonNull(cells).moveTo(vector, rows);
  }

  /** An empty field is an empty string only if it is quoted, and only in a column of text. */
  void add(char[] text, int from, int to, boolean quoted, Place place, int row) {
    int start = from;
    int end = to;
    while (start < end && Character.isWhitespace(text[start])) {
      start++;
    }
    while (start < end && Character.isWhitespace(text[end - 1])) {
      end--;
    }
    if (!options.nulls.isEmpty() && options.nulls.contains(new String(text, start, end - start))) {
      return;
    }
    if (cells != null && boundType == ColumnType.TEXT && (from < to || quoted)) {
      cells.setText(row, text, from, to);
    }
    if (start == end || isNullWord(text, start, end, place)) {
      return;
    } else if ((usual.types | other.types) == 0) {
      // The odd value may have been the first, as in a row of units.
      hasTyped |=
          ++valuesAfterText == 1
              && first != null
              && Reading.isTyped(new String(text, from, to - from));
      return;
    }
    narrow(text, start, end, place);
    Reading reading = reading();
    if (cells != null && boundType.isIn(reading.types)) {
      cells.set(row, boundType, reading.value);
    }
  }

  /** Whether {@link #add} would take the value, which it refuses only if the type was given. */
  boolean takes(Row row, int field) {
    if (forced == null || forced == ColumnType.TEXT) {
      return true;
    }
    String value = row.field(field);
    if (value.isEmpty() || NULL_WORDS.contains(value) || options.nulls.contains(value)) {
      return true;
    }
    char[] text = value.toCharArray();
    return usual.wouldTake(text) || other.wouldTake(text);
  }

  private boolean isNullWord(char[] text, int from, int to, Place place) {
    if (to - from > 4 || "Nn#<\\".indexOf(text[from]) < 0) {
      return false;
    }
    String word = new String(text, from, to - from);
    if (nullWord == null && NULL_WORDS.contains(word)) {
      nullWord = new Example(word, place.copy());
    }
    return NULL_WORDS.contains(word);
  }

  private void narrow(char[] text, int from, int to, Place place) {
    int readings = Integer.signum(usual.types) + Integer.signum(other.types);
    if (usual.take(text, from, to) && !usual.value.isLocal) {
      other.types &= usual.types;
    } else if (other.take(text, from, to) && usual.types != 0 && ambiguous == null) {
      boolean differ =
          usual.value.whole != other.value.whole || usual.value.real != other.value.real;
      ambiguous = differ ? example(text, from, to, place) : null;
    }
    if (readings > Integer.signum(usual.types) + Integer.signum(other.types)) {
      decisive = example(text, from, to, place);
    }
    first = first == null ? example(text, from, to, place) : first;
    if (reading().types == 0 && forced != null) {
      throw place.refusal(
          "the column %s has %s, which is not a %s like the rest. Correct it, add --null %s, or see --decimal and --date-order.",
          Notes.quote(name),
          decisive,
          Text.word(forced),
          Notes.shellWord(new String(text, from, to - from)));
    }
    hasTyped |= reading().types != 0;
    boolean hasThousands = reading().value.hasThousands;
    thousands = thousands == null && hasThousands ? example(text, from, to, place) : thousands;
    hasOnlyCodes =
        hasOnlyCodes
            && hasThousands
            && CODE.matcher(CharBuffer.wrap(text, from, to - from)).matches();
  }

  private static Example example(char[] text, int from, int to, Place place) {
    return new Example(new String(text, from, Math.min(to - from, 100)), place.copy());
  }

  private Reading reading() {
    return usual.types == 0 ? other : usual;
  }

  /**
   * After the last value: refuses what has two meanings, and notes what was inferred.
   *
   * @param delimiters of the files. Those with semicolons come from where 1.234 may be a thousand.
   */
  void settle(Set<Character> delimiters, Notes notes) {
    boolean isNumber = type().isIn(ColumnType.NUMBERS);
    String asText = Notes.typeFlag(name, "text");
    Example grouped = thousands == null && usual.types == 0 ? ambiguous : thousands;
    if (isNumber && grouped != null && delimiters.size() > 1 && options.decimal == null) {
      throw grouped
          .place()
          .refusal(
              "the column %s has %s, and the files have different delimiters, so their decimal marks may differ too. Add --decimal point or --decimal comma if they do not, and otherwise give them to separate runs.",
              Notes.quote(name), grouped);
    }
    if (ambiguous != null && usual.types != 0 && other.types != 0) {
      if (!isNumber || thousands != null || delimiters.contains(';')) {
        throw ambiguous
            .place()
            .refusal(
                "the column %s has %s, which could be %s, or %s.",
                Notes.quote(name),
                ambiguous,
                isNumber
                    ? "a fraction or thousands. Add --decimal point or --decimal comma"
                    : "day first or month first. Add --date-order dmy or --date-order mdy",
                asText);
      } else if (!delimiters.equals(Set.of(','))) {
        notes.add(
            name,
            "has %s, read as a fraction. Add --decimal comma if the point marks thousands.",
            ambiguous);
      }
    }
    if (forced != null || (first == null && usual.types == 0)) {
      return;
    }
    if (type() == ColumnType.TEXT) {
      noteText(notes);
    } else if (isNumber && options.decimal == null && (thousands != null || usual.types == 0)) {
      String marks = thousands == null ? "decimal commas" : "thousands separators";
      notes.add(
          name,
          "is read with " + marks + ", as in %s. --decimal changes that, and %s keeps it as it is.",
          thousands == null ? decisive : thousands,
          asText);
    } else if (!isNumber && decisive != null) {
      notes.add(
          name,
          "is read " + (usual.types == 0 ? "month" : "day") + " first, because of %s.",
          decisive);
    }
    if (nullWord != null && type() != ColumnType.TEXT) {
      notes.add(name, "has %s, read as null.", nullWord);
    }
  }

  private void noteText(Notes notes) {
    if (nullWord != null) {
      notes.add(
          name,
          "has %s, kept as text. Add --null %s if it means null.",
          nullWord,
          Notes.shellWord(nullWord.text()));
    }
    // Codes such as 123 and 007 are expected to be text, and need no note.
    if (hasTyped
        && reading().types == 0
        && decisive != null
        && !decisive.text().matches("[+0]\\d+")) {
      notes.add(
          name,
          "is text, because no type holds both %s and its other values. See --null and --skip-line, or add --type and --rejects to set such rows aside.",
          decisive);
    } else if (first != null && hasOnlyCodes && first.text().length() == 11) {
      notes.add(
          name,
          "has %s, kept as text. If it is a number, add %s.",
          first,
          Notes.typeFlag(name, "bigint"));
    } else if (first != null
        && first.text().matches("\\d\\d?([-/.])(\\d\\d?|[A-Za-z]{3})\\1\\d\\d(\\d\\d)?( .*)?")) {
      notes.add(name, "has %s, kept as text. If it is a date, see --date-order.", first);
    }
  }
}
