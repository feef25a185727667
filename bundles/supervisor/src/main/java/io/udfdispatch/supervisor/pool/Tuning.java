package io.udfdispatch.supervisor.pool;

import static java.util.Objects.requireNonNull;

import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.settings.PropertyGroup;
import io.udfdispatch.settings.Range;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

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
   * @param ranges those of the host's settings. A property has the same minimum.
   * @throws UdfException naming the one that is unknown or out of range
   */
  public static Tuning of(WorkerSpecification specification, Map<String, Range> ranges) {
    List<String> keys = new ArrayList<>();
    for (PoolSetting setting : PoolSetting.values()) {
      keys.add(PREFIX + setting.key());
    }
    keys.add(INHERIT);
    PropertyGroup properties = new PropertyGroup(specification, PREFIX, keys);
    Map<PoolSetting, Long> values = new EnumMap<>(PoolSetting.class);
    for (PoolSetting setting : PoolSetting.values()) {
      Range range = new Range(requireNonNull(ranges.get(setting.key())).min(), Long.MAX_VALUE);
      properties
          .number(PREFIX + setting.key(), range)
          .ifPresent(value -> values.put(setting, value));
    }
    return new Tuning(values, properties.flag(INHERIT, true));
  }
}
