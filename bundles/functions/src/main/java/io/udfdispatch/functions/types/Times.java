package io.udfdispatch.functions.types;

import static java.time.ZoneOffset.UTC;
import static java.time.temporal.ChronoField.NANO_OF_SECOND;

import io.udfdispatch.functions.wire.ColumnType;
import io.udfdispatch.functions.wire.ColumnType.Kind;
import io.udfdispatch.functions.wire.MisfitException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.regex.Pattern;

/** Python's times have microseconds, and years from 1 to 9999. Any other is refused. */
final class Times {
  private static final int NANOS_IN_MICRO = 1000;
  private static final long MICROS_IN_SECOND = 1_000_000;
  private static final long FIRST_DAY = LocalDate.of(1, 1, 1).toEpochDay();
  private static final long LAST_DAY = LocalDate.of(9999, 12, 31).toEpochDay();
  private static final long SECONDS_IN_DAY = 86_400;

  /** The one form that every Python's fromisoformat reads. */
  private static final DateTimeFormatter WITH_OFFSET =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSSSSxxxxx", Locale.ROOT);

  /** Python has no zones by such names. */
  private static final Pattern ONLY_OFFSET = Pattern.compile("Z|UT|(GMT|UTC?)?[+-].*");

  private Times() {}

  static List<Scalar<?>> all(Dialect dialect) {
    return List.of(
        Scalar.plain(LocalDate.class, ColumnType.of(Kind.DATE), day -> day(day, day.toEpochDay())),
        Scalar.plain(
            LocalTime.class,
            ColumnType.of(Kind.TIME),
            time -> micros(time, time.toSecondOfDay(), time.get(NANO_OF_SECOND))),
        Scalar.plain(
            LocalDateTime.class,
            ColumnType.of(Kind.TIMESTAMP),
            time -> sinceEpoch(time, time.toInstant(UTC))),
        Scalar.plain(Instant.class, ColumnType.of(Kind.INSTANT), time -> sinceEpoch(time, time)),
        Scalar.plain(
            Duration.class,
            ColumnType.of(Kind.DURATION),
            span -> micros(span, span.getSeconds(), span.getNano())),
        dialect == Dialect.PYTHON_ROWS
            ? Texts.marked(
                OffsetDateTime.class,
                "datetime",
                time -> text(time.toZonedDateTime()),
                text -> ZonedDateTime.parse(text).toOffsetDateTime())
            : asInstant(
                OffsetDateTime.class, OffsetDateTime::toInstant, time -> time.atOffset(UTC)),
        dialect == Dialect.PYTHON_ROWS
            ? Texts.marked(ZonedDateTime.class, "datetime", Times::text, ZonedDateTime::parse)
            : asInstant(ZonedDateTime.class, ZonedDateTime::toInstant, time -> time.atZone(UTC)));
  }

  /** A column has one zone, so the value keeps only its instant. */
  private static <T> Scalar<T> asInstant(
      Class<T> type, Function<T, Instant> toInstant, Function<Instant, T> fromInstant) {
    return new Scalar<>(
        type,
        ColumnType.of(Kind.INSTANT),
        time -> sinceEpoch(time, toInstant.apply(time)),
        cell -> cell instanceof Instant instant ? fromInstant.apply(instant) : null);
  }

  private static String text(ZonedDateTime time) {
    day(time, time.toLocalDate().toEpochDay());
    micros(time, 0, time.get(NANO_OF_SECOND));
    String zone = time.getZone().getId();
    return WITH_OFFSET.format(time) + (ONLY_OFFSET.matcher(zone).matches() ? "" : "[" + zone + "]");
  }

  private static long sinceEpoch(Object value, Instant instant) {
    day(value, Math.floorDiv(instant.getEpochSecond(), SECONDS_IN_DAY));
    return micros(value, instant.getEpochSecond(), instant.getNano());
  }

  private static long day(Object value, long day) {
    if (day < FIRST_DAY || day > LAST_DAY) {
      throw new MisfitException("is " + value + ", but years go from 1 to 9999");
    }
    return day;
  }

  private static long micros(Object value, long seconds, int nanos) {
    if (nanos % NANOS_IN_MICRO != 0) {
      throw new MisfitException(
          "is %s, but a worker takes whole microseconds. Use truncatedTo(ChronoUnit.MICROS)"
              .formatted(value));
    }
    try {
      return Math.addExact(Math.multiplyExact(seconds, MICROS_IN_SECOND), nanos / NANOS_IN_MICRO);
    } catch (ArithmeticException overflow) {
      throw new MisfitException("is " + value + ", which is over 292,000 years");
    }
  }
}
