package io.udfdispatch.benchmarks.report;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Locale;

/** What a figure counts. */
public enum Unit {
  BYTES_PER_SECOND,
  CALLS_PER_SECOND,
  SECONDS,
  BYTES;

  private static final MathContext THREE_DIGITS = new MathContext(3);

  String format(double value) {
    return switch (this) {
      case BYTES_PER_SECOND -> digits(value / 1e9) + " GB/s";
      case CALLS_PER_SECOND ->
          String.format(Locale.ROOT, "%,.0f calls/s", Double.valueOf(digits(value)));
      case SECONDS ->
          value < 1e-3
              ? digits(value * 1e6) + " µs"
              : value < 1 ? digits(value * 1e3) + " ms" : digits(value) + " s";
      case BYTES -> digits(value / (1 << 20)) + " MiB";
    };
  }

  static String digits(double value) {
    return BigDecimal.valueOf(value).round(THREE_DIGITS).stripTrailingZeros().toPlainString();
  }
}
