package io.udfdispatch.tables.text;

import io.udfdispatch.tables.text.TextOptions.DateOrder;
import java.time.LocalDate;
import java.time.Month;
import java.time.Year;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads one date or time. By hand, since a formatter for each spelling is many times slower. */
final class Times {
  static final long MICROS_PER_DAY = 86_400_000_000L;
  private static final long MICROS_PER_SECOND = 1_000_000;
  private static final int NONE = -1;
  private static final long NO_DAY = Long.MIN_VALUE;

  /** As in POSIX, 69 is 1969 and 68 is 2068. */
  private static final int FIRST_SHORT_YEAR = 69;

  private static final int SERIAL_OF_1970 = 25_569;

  /** From May 1927 on. A shorter number is more likely a year, or a day of one. */
  private static final Pattern SERIAL = Pattern.compile("[1-9]\\d{4}([.,]\\d+)?");

  private static final Pattern COMPACT = Pattern.compile("(\\d{4})(\\d\\d)(\\d\\d)");

  private final String text;
  private int position;

  private Times(String text) {
    this.text = text;
  }

  /**
   * The date or time, or null if the text is neither.
   *
   * @param order of a date that does not show its own
   * @param shortYears whether a year may have two digits
   */
  static @Nullable Value parse(String text, DateOrder order, boolean shortYears) {
    Times reader = new Times(text);
    long day = reader.date(order, shortYears);
    return day == NO_DAY ? new Times(text).timeAlone(false) : reader.after(day * MICROS_PER_DAY);
  }

  /** The spellings that are dates or times only if the user says so: 20240131, 45322.5, 9:30. */
  static @Nullable Value parseForced(String text) {
    Matcher compact = COMPACT.matcher(text);
    if (compact.matches()) {
      return parse(compact.replaceFirst("$1-$2-$3"), DateOrder.YMD, false);
    }
    if (!SERIAL.matcher(text).matches()) {
      return new Times(text).timeAlone(true);
    }
    double serial = Double.parseDouble(text.replace(',', '.'));
    // A spreadsheet keeps no more than milliseconds.
    long micros = Math.round((serial - SERIAL_OF_1970) * (MICROS_PER_DAY / 1000.0)) * 1000;
    int types = ColumnType.TIMESTAMP.bit | (micros % MICROS_PER_DAY == 0 ? ColumnType.DATE.bit : 0);
    return Value.of(types, micros);
  }

  private long date(DateOrder order, boolean shortYears) {
    int month = monthName();
    if (month != NONE) {
      skipAny(" -");
      int day = number(1, 2);
      skipAny(",");
      return skipAny(" -") ? day(year(shortYears), month, day) : NO_DAY;
    }
    int first = number(1, 4);
    int firstDigits = position;
    char separator = peek();
    if (first == NONE || firstDigits == 3 || !skipAny("-/. ")) {
      return NO_DAY;
    }
    if (separator == '.') {
      skipAny(" ");
    }
    month = monthName();
    boolean named = month != NONE;
    int second = named ? month : number(1, 2);
    if (named ? !skipAny("-/ ") : separator == ' ' || !skip(separator)) {
      return NO_DAY;
    }
    if (firstDigits == 4) {
      return day(first, second, number(1, 2));
    }
    if (order == DateOrder.YMD && !(named && hasLongYear())) {
      return firstDigits == 2 && shortYears ? day(century(first), second, number(1, 2)) : NO_DAY;
    }
    int year = year(shortYears);
    return named || order == DateOrder.DMY ? day(year, second, first) : day(year, first, second);
  }

  private boolean hasLongYear() {
    return new Times(text.substring(position)).year(false) != NONE;
  }

  private int year(boolean shortYears) {
    int start = position;
    int year = number(2, 4);
    return switch (position - start) {
      case 4 -> year;
      case 2 -> shortYears ? century(year) : NONE;
      default -> NONE;
    };
  }

  private static int century(int shortYear) {
    return shortYear + (shortYear >= FIRST_SHORT_YEAR ? 1900 : 2000);
  }

  private static long day(int year, int month, int day) {
    boolean exists =
        year > 0
            && month >= 1
            && month <= 12
            && day >= 1
            && day <= Month.of(month).length(Year.isLeap(year));
    return exists ? LocalDate.of(year, month, day).toEpochDay() : NO_DAY;
  }

  /** An English month, whole or cut to three letters or more. */
  private int monthName() {
    int end = position;
    while (end < text.length() && Character.isLetter(text.charAt(end))) {
      end++;
    }
    if (end - position >= 3) {
      for (Month month : Month.values()) {
        if (month.name().regionMatches(true, 0, text, position, end - position)) {
          position = end;
          skip('.');
          return month.getValue();
        }
      }
    }
    return NONE;
  }

  private @Nullable Value after(long midnight) {
    if (atEnd()) {
      return Value.of(ColumnType.DATE.bit | ColumnType.TIMESTAMP.bit, midnight);
    }
    skip(',');
    long clock = skipAny(" T") ? clock() : NONE;
    if (clock == NONE) {
      return null;
    }
    if (atEnd()) {
      return Value.of(ColumnType.TIMESTAMP.bit, midnight + clock);
    }
    skip(' ');
    long offsetMinutes = 0;
    if (!skip('Z') && !skipWord("UTC")) {
      int sign = peek() == '-' ? -1 : 1;
      int hours = skipAny("+-") ? number(2, 2) : NONE;
      int minutes = skip(':') || !atEnd() ? number(2, 2) : 0;
      if (hours == NONE || hours > 18 || minutes == NONE || minutes > 59) {
        return null;
      }
      offsetMinutes = sign * (hours * 60L + minutes);
    }
    return atEnd()
        ? Value.of(
            ColumnType.TIMESTAMPTZ.bit, midnight + clock - offsetMinutes * 60 * MICROS_PER_SECOND)
        : null;
  }

  /** Unless forced, 3:10 and 1:02:03 stay text: they may be a score and a duration. */
  private @Nullable Value timeAlone(boolean forced) {
    long clock = clock();
    if (clock == NONE || !atEnd()) {
      return null;
    }
    boolean plain =
        Character.isLetter(text.charAt(position - 1)) || text.lastIndexOf(':') == "00:00".length();
    return forced || plain ? Value.of(ColumnType.TIME.bit, clock) : null;
  }

  /** Microseconds since midnight. */
  private long clock() {
    int hour = number(1, 2);
    int minute = skip(':') ? number(2, 2) : NONE;
    boolean hasSeconds = skip(':');
    int second = hasSeconds ? number(2, 2) : 0;
    long micros = hasSeconds && skipAny(".,") ? fraction() : 0;
    boolean afternoon = skipWord(" PM") || skipWord("PM");
    if (afternoon || skipWord(" AM") || skipWord("AM")) {
      hour = hour < 1 || hour > 12 ? NONE : hour % 12 + (afternoon ? 12 : 0);
    }
    boolean exists =
        hour >= 0
            && hour < 24
            && minute >= 0
            && minute < 60
            && second >= 0
            && second < 60
            && micros >= 0;
    return exists ? ((hour * 60L + minute) * 60 + second) * MICROS_PER_SECOND + micros : NONE;
  }

  /** Stops at a digit that microseconds cannot hold, so the text is then not a time. */
  private long fraction() {
    int start = position;
    long micros = number(1, 6);
    for (int digits = position - start; digits < 6; digits++) {
      micros *= 10;
    }
    while (peek() == '0') {
      position++;
    }
    return micros;
  }

  private int number(int fewestDigits, int mostDigits) {
    int start = position;
    int number = 0;
    while (position - start < mostDigits && peek() >= '0' && peek() <= '9') {
      number = number * 10 + (text.charAt(position++) - '0');
    }
    return position - start < fewestDigits ? NONE : number;
  }

  private boolean skipWord(String word) {
    boolean found = text.regionMatches(true, position, word, 0, word.length());
    position += found ? word.length() : 0;
    return found;
  }

  private boolean skipAny(String characters) {
    return characters.indexOf(peek()) >= 0 && skip(peek());
  }

  private boolean skip(char expected) {
    boolean found = !atEnd() && peek() == expected;
    position += found ? 1 : 0;
    return found;
  }

  private char peek() {
    return atEnd() ? 0 : text.charAt(position);
  }

  private boolean atEnd() {
    return position == text.length();
  }
}
