package io.udfdispatch.support.text;

import java.util.Map;
import java.util.TreeMap;

/** A specification's properties, for text that may end in a log. */
public final class ShownProperties {
  private ShownProperties() {}

  public static String of(Map<String, String> properties) {
    return shown(properties).toString();
  }

  /** Only the platform's keys, which have no dot, are known to hold no credentials. */
  public static Map<String, String> shown(Map<String, String> properties) {
    Map<String, String> shown = new TreeMap<>(properties);
    shown.replaceAll((key, value) -> key.contains(".") ? "(hidden)" : value);
    return shown;
  }
}
