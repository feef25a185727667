package io.udfdispatch.tables.text;

import io.udfdispatch.tables.text.TextOptions.DateOrder;
import io.udfdispatch.tables.text.TextOptions.Decimal;
import java.util.Arrays;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One way to read values. A column is tried with two spellings, which differ in their decimal mark
 * and in their order of day and month.
 *
 * @param shortYears whether a year may have two digits
 * @param forced whether the user has named the type
 */
record Spelling(char decimalMark, DateOrder order, boolean shortYears, boolean forced) {
  private static final Set<String> NULL_WORDS =
      Set.of(
          "NA", "N/A", "n/a", "n.a.", "#N/A", "#NA", "<NA>", "NULL", "null", "None", "NaT", "\\N");
  private static final Set<String> TRUE = Set.of("true", "True", "TRUE");
  private static final Set<String> FALSE = Set.of("false", "False", "FALSE");
  private static final Set<String> FORCED_TRUE = Set.of("true", "t", "yes", "y", "1");
  private static final Set<String> FORCED_FALSE = Set.of("false", "f", "no", "n", "0");
  private static final int LONGEST_NULL_WORD = 4;
  private static final int FULL_WIDTH_SHIFT = '０' - '0';
  private static final Spelling POINT = new Spelling('.', DateOrder.DMY, false, false);
  private static final Spelling COMMA = new Spelling(',', DateOrder.MDY, false, false);

  /** The spelling with this mark and this order, except where a flag gives another. */
  static Spelling of(TextOptions options, Decimal mark, DateOrder order, boolean forced) {
    return new Spelling(
        Objects.requireNonNullElse(options.decimal, mark) == Decimal.COMMA ? ',' : '.',
        Objects.requireNonNullElse(options.dateOrder, order),
        options.dateOrder != null,
        forced);
  }

  /** Whether programs write this for a missing value. */
  static boolean isNullWord(String text) {
    return text.length() <= LONGEST_NULL_WORD && NULL_WORDS.contains(text);
  }

  /** Whether the field is a number, date or time in some spelling. */
  static boolean isTyped(String field) {
    String text = field.strip();
    int types = ColumnType.ALL & ~ColumnType.BOOLEAN.bit;
    // Words such as inf may as well be names.
    return text.chars().anyMatch(Character::isDigit) && fitsAny(text, types);
  }

  /** Whether a text that is not empty has one of these types, whatever the flags say. */
  static boolean fitsAny(String text, int types) {
    return POINT.parse(text, types) != null || COMMA.parse(text, types) != null;
  }

  /** Whether the text is a date only if --date-order gives the order of its parts. */
  static boolean isShortDate(String text) {
    return !text.isEmpty()
        && !isTyped(text)
        && Arrays.stream(DateOrder.values())
            .anyMatch(
                order ->
                    new Spelling('.', order, true, false).parse(text, ColumnType.DATES) != null);
  }

  /** The meaning of a text that is not empty, or null if it is of none of these types. */
  @Nullable Value parse(String text, int types) {
    Value value = types == 0 ? null : parseAscii(text, types);
    if (value == null && types != 0 && text.chars().anyMatch(each -> each >= '−')) {
      value = parseAscii(toAscii(text), types);
    }
    return value != null && (value.types() & types) != 0 ? value : null;
  }

  private @Nullable Value parseAscii(String text, int types) {
    Value value = null;
    if ((types & ColumnType.NUMBERS) != 0) {
      value = Numbers.parse(text, decimalMark, forced);
    }
    if (value == null && (types & (ColumnType.DATES | ColumnType.TIME.bit)) != 0) {
      value = Times.parse(text, order, shortYears);
      value = value == null && forced ? Times.parseForced(text) : value;
    }
    if (value == null && ColumnType.BOOLEAN.isIn(types)) {
      String word = forced ? text.toLowerCase(Locale.ROOT) : text;
      boolean truth = (forced ? FORCED_TRUE : TRUE).contains(word);
      if (truth || (forced ? FORCED_FALSE : FALSE).contains(word)) {
        value = Value.of(ColumnType.BOOLEAN.bit, truth ? 1 : 0);
      }
    }
    return value;
  }

  /** With ASCII for full-width characters and for the typographer's minus. */
  private static String toAscii(String text) {
    char[] characters = text.replace('−', '-').toCharArray();
    for (int index = 0; index < characters.length; index++) {
      if (characters[index] >= '！' && characters[index] <= '～') {
        characters[index] = (char) (characters[index] - FULL_WIDTH_SHIFT);
      }
    }
    return new String(characters);
  }
}
