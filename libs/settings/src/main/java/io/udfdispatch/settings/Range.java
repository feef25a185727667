package io.udfdispatch.settings;

import java.math.BigInteger;

/** The numbers that a setting or a property may have, with both ends included. */
public record Range(long min, long max) {
  /** Reads a whole number, and throws what {@code refusal} makes if it is not in this range. */
  long parse(String text, Refusal refusal) {
    if (!text.matches("-?[0-9]{1,30}")) {
      throw refusal.of("be a whole number with no unit", '"' + text + '"');
    }
    BigInteger number = new BigInteger(text);
    if (number.compareTo(BigInteger.valueOf(min)) < 0) {
      throw refusal.of("be at least " + min, text);
    }
    if (number.compareTo(BigInteger.valueOf(max)) > 0) {
      throw refusal.of("be at most " + max, text);
    }
    return number.longValue();
  }

  /** Makes the exception for a value that breaks a rule, such as "be at least 1". */
  interface Refusal {
    RuntimeException of(String rule, String value);
  }
}
