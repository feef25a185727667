package io.udfdispatch.functions.open;

import io.udfdispatch.api.Udf;
import io.udfdispatch.validation.WorkerKeys;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.temporal.TemporalAccessor;
import java.util.Map;

/**
 * A parameter's value as the text that a worker converts by the parameter's own type.
 *
 * @param type the Python type for a parameter that has none of its own
 */
record ParameterText(String text, String type) {
  private static final Map<Class<?>, String> TIMES =
      Map.of(
          Duration.class, "timedelta",
          LocalDate.class, "date",
          LocalTime.class, "time",
          LocalDateTime.class, "datetime",
          OffsetDateTime.class, "datetime",
          Instant.class, "datetime");

  static ParameterText of(String name, Object value) {
    if (value instanceof Boolean) {
      return new ParameterText(value.toString(), "bool");
    }
    if (value instanceof Number) {
      boolean isFloat = value instanceof Double || value instanceof Float;
      return new ParameterText(
          value.toString(), isFloat ? "float" : value instanceof BigDecimal ? "Decimal" : "int");
    }
    if (value instanceof Enum<?> constant) {
      return new ParameterText(constant.name(), "str");
    }
    if (value instanceof Path path) {
      return new ParameterText(path.toAbsolutePath().toString(), "str");
    }
    String time = value == null ? null : TIMES.get(value.getClass());
    if (time != null) {
      return new ParameterText(value.toString(), time);
    }
    if (value instanceof CharSequence || value instanceof TemporalAccessor) {
      return new ParameterText(value.toString(), "str");
    }
    throw new IllegalArgumentException(
        "The parameter %s cannot be %s. Give text, a number, a boolean, a path, an enum, a date, a time or a duration, and a list or a map as JSON."
            .formatted(name, value == null ? null : "a " + value.getClass().getName()));
  }

  void addTo(Udf.Builder function, String name) {
    function
        .sessionConf(WorkerKeys.PARAMETER + name, text)
        .sessionConf(WorkerKeys.PARAMETER_TYPE + name, type);
  }
}
