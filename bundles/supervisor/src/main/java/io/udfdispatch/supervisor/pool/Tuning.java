package io.udfdispatch.supervisor.pool;

import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.api.WorkerSpecification;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * What a specification's {@code pool.} properties ask for.
 *
 * @param inheritsEnvironment false if it keeps the host's variables from its workers
 */
public record Tuning(Map<PoolSetting, Long> values, boolean inheritsEnvironment) {
  static final String PREFIX = "pool.";
  private static final String INHERIT = PREFIX + "inheritEnvironment";

  /**
   * Reads the properties.
   *
   * @throws UdfException naming the one that is unknown or out of range
   */
  public static Tuning of(WorkerSpecification specification) {
    Map<PoolSetting, Long> values = new EnumMap<>(PoolSetting.class);
    specification
        .properties()
        .forEach(
            (property, text) -> {
              if (property.startsWith(PREFIX) && !property.equals(INHERIT)) {
                PoolSetting setting = setting(property);
                values.put(setting, number(setting, text));
              }
            });
    String inherits = specification.properties().getOrDefault(INHERIT, "true");
    if (!inherits.equals("true") && !inherits.equals("false")) {
      throw invalid(
          "The property %s must be true or false, not \"%s\".".formatted(INHERIT, inherits));
    }
    return new Tuning(values, inherits.equals("true"));
  }

  private static PoolSetting setting(String property) {
    for (PoolSetting setting : PoolSetting.values()) {
      if (property.equals(PREFIX + setting.key())) {
        return setting;
      }
    }
    String known =
        Arrays.stream(PoolSetting.values())
            .map(setting -> PREFIX + setting.key())
            .collect(Collectors.joining(", "));
    throw invalid(
        "Unknown property \"%s\". A pool's are %s and %s.".formatted(property, known, INHERIT));
  }

  private static long number(PoolSetting setting, String text) {
    if (!text.matches("[0-9]{1,18}") || Long.parseLong(text) < setting.least()) {
      throw invalid(
          "The property %s%s must be a whole number of at least %d, not \"%s\"."
              .formatted(PREFIX, setting.key(), setting.least(), text));
    }
    return Long.parseLong(text);
  }

  private static UdfException invalid(String summary) {
    return UdfException.of(Kind.INVALID_SPECIFICATION, summary);
  }
}
