package io.udfdispatch.tables.text;

import java.math.BigDecimal;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;

/** Reads numbers, and refuses those that a type would alter. */
final class Numbers {
  private static final long LARGEST_EXACT_IN_DOUBLE = 1L << 53;

  /** A double holds this many digits exactly, so one division by a power of ten parses them. */
  private static final int EXACT_DIGITS = 15;

  /** No double is printed with more significant digits, so more would be lost. */
  private static final int MAX_DIGITS = 17;

  /** With more digits before the mark, a double has too few after it for an amount of money. */
  private static final int SAFE_WHOLE_DIGITS = 12;

  private static final long SMALLEST_OF_TOO_MANY_DIGITS = 100_000_000_000_000_000L;
  private static final int LONG_DIGITS = 18;
  private static final int MAX_LENGTH = 400;
  private static final double[] POWERS_OF_TEN =
      DoubleStream.iterate(1, power -> power * 10).limit(EXACT_DIGITS + 1).toArray();
  private static final Pattern PLAIN =
      Pattern.compile("[-+]?(\\d+(\\.\\d+)?|\\.\\d+)([eE][-+]?\\d{1,3})?");
  private static final Pattern GROUPED =
      Pattern.compile(
          "[-+]?[1-9]\\d{0,2}([., '’\\u00A0\\u202F\\u2009])\\d{3}(?:\\1\\d{3}){0,6}(?:([.,])\\d+)?");

  /** A plus or a leading zero belongs to a phone number or a code. */
  private static final Pattern CODE = Pattern.compile("\\+.*|-?0\\d.*");

  private Numbers() {}

  /**
   * The number, or null if the text is none.
   *
   * @param mark the decimal mark
   * @param forced the user has said that it is a number, so zeros and surplus digits may go
   */
  static @Nullable Value parse(String text, char mark, boolean forced) {
    boolean negative = text.charAt(0) == '-';
    int start = negative ? 1 : 0;
    int markAt = -1;
    long digits = 0;
    for (int index = start; index < text.length(); index++) {
      char each = text.charAt(index);
      if (each >= '0' && each <= '9') {
        digits = digits * 10 + (each - '0');
      } else if (each == mark && markAt < 0) {
        markAt = index;
      } else {
        return parseRare(text, mark, forced);
      }
    }
    int wholeDigits = (markAt < 0 ? text.length() : markAt) - start;
    int decimals = markAt < 0 ? 0 : text.length() - markAt - 1;
    boolean leadingZero = wholeDigits > 1 && text.charAt(start) == '0';
    if (wholeDigits == 0 || leadingZero || (markAt >= 0 && decimals == 0)) {
      return parseRare(text, mark, forced);
    }
    if (wholeDigits + decimals > EXACT_DIGITS) {
      boolean fitsDigits = wholeDigits + decimals <= LONG_DIGITS && !forced;
      if (fitsDigits && markAt < 0) {
        int types = digits <= LARGEST_EXACT_IN_DOUBLE ? ColumnType.NUMBERS : ColumnType.BIGINT.bit;
        long integer = negative ? -digits : digits;
        return new Value(types, integer, (double) integer, false);
      }
      return fitsDigits && wholeDigits <= SAFE_WHOLE_DIGITS && digits < SMALLEST_OF_TOO_MANY_DIGITS
          ? new Value(ColumnType.DOUBLE.bit, 0, Double.parseDouble(text.replace(mark, '.')), false)
          : parseRare(text, mark, forced);
    }
    double real = digits / POWERS_OF_TEN[decimals];
    boolean whole = markAt < 0 || (forced && real == Math.rint(real));
    return new Value(
        whole ? ColumnType.NUMBERS : ColumnType.DOUBLE.bit,
        (long) (negative ? -real : real),
        negative ? -real : real,
        false);
  }

  private static @Nullable Value parseRare(String text, char mark, boolean forced) {
    double word =
        switch (text) {
          case "nan", "NaN" -> Double.NaN;
          case "inf", "Inf", "Infinity" -> Double.POSITIVE_INFINITY;
          case "-inf", "-Inf", "-Infinity" -> Double.NEGATIVE_INFINITY;
          default -> 0;
        };
    if (!Double.isFinite(word)) {
      return new Value(ColumnType.DOUBLE.bit, 0, word, false);
    }
    if (text.length() > MAX_LENGTH || (!forced && CODE.matcher(text).matches())) {
      return null;
    }
    Matcher groups = GROUPED.matcher(text);
    boolean grouped =
        groups.matches()
            && groups.group(1).charAt(0) != mark
            && (groups.group(2) == null || groups.group(2).charAt(0) == mark);
    String plain = grouped ? text.replace(groups.group(1), "") : text;
    if (mark != '.' && plain.indexOf('.') >= 0) {
      return null;
    }
    plain = plain.replace(mark, '.');
    return PLAIN.matcher(plain).matches() ? exactly(plain, forced, grouped) : null;
  }

  private static @Nullable Value exactly(String plain, boolean forced, boolean grouped) {
    BigDecimal exact = new BigDecimal(plain);
    double real = Double.parseDouble(plain);
    boolean integer = plain.chars().noneMatch(each -> each == '.' || each == 'e' || each == 'E');
    BigDecimal significant = exact.stripTrailingZeros();
    boolean fitsLong =
        (integer || (forced && significant.scale() <= 0))
            && exact.toBigInteger().bitLength() < Long.SIZE;
    long whole = fitsLong ? exact.longValue() : 0;
    boolean inRange =
        Double.isFinite(real)
            && (exact.signum() == 0
                || Math.abs(real) >= Double.MIN_NORMAL
                || BigDecimal.valueOf(real).compareTo(exact) == 0);
    boolean keepsDigits =
        integer
            ? fitsLong && -LARGEST_EXACT_IN_DOUBLE <= whole && whole <= LARGEST_EXACT_IN_DOUBLE
            : significant.precision() <= MAX_DIGITS && inRange && keepsLastDigit(significant, real);
    int types =
        (fitsLong ? ColumnType.BIGINT.bit : 0)
            | (inRange && (forced || keepsDigits) ? ColumnType.DOUBLE.bit : 0);
    return types == 0 ? null : new Value(types, whole, real, grouped);
  }

  /** A large double cannot hold every last digit: 999999999999999.99 would lose its cents. */
  private static boolean keepsLastDigit(BigDecimal exact, double real) {
    return Math.abs(real) < POWERS_OF_TEN[SAFE_WHOLE_DIGITS]
        || new BigDecimal(real).subtract(exact).abs().compareTo(exact.ulp()) < 0;
  }
}
