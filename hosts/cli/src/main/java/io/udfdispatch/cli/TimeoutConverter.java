package io.udfdispatch.cli;

import java.math.BigDecimal;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads the value of any option that is a time, such as 500ms, 1.5s or 2min. */
final class TimeoutConverter implements ITypeConverter<Duration> {
  private static final Pattern TIME = Pattern.compile("(\\d{1,6}(?:\\.\\d+)?) ?(ms|s|m|min|h)");

  @Override
  public Duration convert(String text) {
    Matcher time = TIME.matcher(text);
    if (time.matches()) {
      ChronoUnit unit =
          switch (time.group(2)) {
            case "ms" -> ChronoUnit.MILLIS;
            case "s" -> ChronoUnit.SECONDS;
            case "h" -> ChronoUnit.HOURS;
            default -> ChronoUnit.MINUTES;
          };
      BigDecimal unitMillis = BigDecimal.valueOf(unit.getDuration().toMillis());
      long millis = new BigDecimal(time.group(1)).multiply(unitMillis).longValue();
      if (millis > 0) {
        return Duration.ofMillis(millis);
      }
    }
    throw new TypeConversionException(
        "'" + text + "' is not a positive time with a unit, such as 500ms, 5s, 2min or 1h");
  }
}
