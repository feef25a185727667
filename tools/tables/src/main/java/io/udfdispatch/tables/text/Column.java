package io.udfdispatch.tables.text;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import io.udfdispatch.support.text.Text;
import java.nio.CharBuffer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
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

  final String name;
  private final @Nullable ColumnType forced;
  private final TextOptions options;

  private final int candidates;
  private final Map<Character, Convention> conventions = new LinkedHashMap<>();

  /** That of the file that is being read. */
  private Convention convention;

  /** What the other conventions allow. */
  private int typesElsewhere;

  /** The value that left no type but text. */
  private @Nullable Example odd;

  private boolean hasOnlyCodes = true;
  private boolean hasTyped;
  private long valuesAfterText;
  private @Nullable Example first;
  private @Nullable Example nullWord;

  private ColumnType boundType = ColumnType.TEXT;
  private @Nullable Cells cells;

  /** The flags outrank the given types, which the column may have beside text. */
  Column(String name, int types, TextOptions options) {
    this.name = name;
    this.options = options;
    forced = options.typeOf(name);
    candidates = (forced == null ? types : forced.bit) & ColumnType.ALL;
    convention = new Convention(',', candidates, forced != null, options);
    conventions.put(',', convention);
    typesElsewhere = candidates;
  }

  /** The next values are from a file with this delimiter. At first that is a comma. */
  void switchTo(char delimiter) {
    if (convention.delimiter != delimiter) {
      convention =
          conventions.computeIfAbsent(
              delimiter, key -> new Convention(key, candidates, forced != null, options));
      typesElsewhere =
          commonTypes(conventions.values().stream().filter(each -> each != convention));
    }
  }

  /** Of the values so far. */
  ColumnType type() {
    boolean isText = forced == null && (first == null || hasOnlyCodes);
    return isText ? ColumnType.TEXT : ColumnType.firstOf(commonTypes());
  }

  private int commonTypes() {
    return typesElsewhere & convention.reading().types;
  }

  private int commonTypes(Stream<Convention> among) {
    return among
        .mapToInt(each -> each.reading().types)
        .reduce(candidates, (some, others) -> some & others);
  }

  /** Values that were written under another meaning are out of date. */
  Object meaning() {
    ColumnType type = type();
    return type == ColumnType.TEXT
        ? List.of(this, type)
        : List.of(this, type, conventions.values().stream().filter(Convention::isUnusual).toList());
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
    } else if (odd != null || candidates == 0) {
      // The odd value may have been the first, as in a row of units.
      hasTyped |=
          ++valuesAfterText == 1
              && first != null
              && Reading.isTyped(new String(text, from, to - from));
      return;
    }
    Reading reading = narrow(text, start, end, place);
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
    return convention.wouldTake(value.toCharArray());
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

  private Reading narrow(char[] text, int from, int to, Place place) {
    Reading reading = convention.take(text, from, to, place);
    first = first == null ? Example.of(text, from, to, place) : first;
    if (reading.types == 0 && forced != null) {
      throw place.refusal(
          "the column %s has %s, which is not a %s. Correct it, or add --null %s if it means null. In CSV, --rejects sets such rows aside.%s",
          Notes.quote(name),
          Example.of(text, from, to, place),
          Text.word(forced),
          Notes.shellWord(new String(text, from, to - from)),
          forced == ColumnType.BOOLEAN ? "" : " See also --decimal and --date-order.");
    }
    odd = commonTypes() == 0 ? Example.of(text, from, to, place) : null;
    hasTyped |= reading.types != 0;
    hasOnlyCodes =
        hasOnlyCodes
            && reading.value.hasThousands
            && CODE.matcher(CharBuffer.wrap(text, from, to - from)).matches();
    return reading;
  }

  /** After the last value: refuses what has two meanings, and notes what was inferred. */
  void settle(Notes notes) {
    boolean isNumber = type().isIn(ColumnType.NUMBERS);
    if (commonTypes() != 0) {
      List<Convention> used = conventions.values().stream().filter(Convention::hasValues).toList();
      used.forEach(each -> each.refuseTwoMeanings(name, isNumber, used, notes));
    }
    if (forced != null || candidates == 0) {
      return;
    }
    if (type() == ColumnType.TEXT) {
      noteText(notes);
    } else if (!isNumber) {
      conventions.values().forEach(each -> each.noteDateOrder(name, notes));
    } else if (options.decimal == null) {
      conventions.values().forEach(each -> each.noteMarks(name, notes));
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
    if (hasTyped && odd != null && !odd.text().matches("[+0]\\d+")) {
      notes.add(
          name,
          "is text, because no type holds both %s and its other values. See --null and --skip-line, or add --type and --rejects to set such rows aside.",
          odd);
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
