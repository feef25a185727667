package io.udfdispatch.support;

import java.time.Duration;
import java.util.List;
import java.util.Locale;

/** Quantities as people write them, for messages. */
public final class Words {
  private static final List<String> BINARY_UNITS = List.of("KiB", "MiB", "GiB");

  private Words() {}

  /** Such as "250 ms", "10 s" or "10 min". */
  public static String duration(Duration duration) {
    long millis = duration.toMillis();
    if (millis == 0 || millis % 1000 != 0) {
      return millis + " ms";
    }
    return millis % 60_000 == 0 ? duration.toMinutes() + " min" : duration.toSeconds() + " s";
  }

  /** Such as "1 worker" or "1,024 workers". */
  public static String count(long count, String noun) {
    return String.format(Locale.ROOT, "%,d %s%s", count, noun, count == 1 ? "" : "s");
  }

  /** Such as "128 MiB" or "4,194,309 bytes". Never rounded, so a size near a limit reads true. */
  public static String bytes(long bytes) {
    long amount = bytes;
    String unit = "bytes";
    for (String larger : BINARY_UNITS) {
      if (amount == 0 || amount % 1024 != 0) {
        break;
      }
      amount /= 1024;
      unit = larger;
    }
    return String.format(Locale.ROOT, "%,d %s", amount, unit);
  }
}
