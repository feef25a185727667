package io.udfdispatch.settings;

import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.WorkerSpecification;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The properties of a specification that share a prefix, such as {@code pool.}. A bad one gives a
 * {@link UdfException} that names it.
 */
public final class PropertyGroup {
  private final Map<String, String> properties;

  /** Refuses a property that has the prefix and is not one of {@code keys}. */
  public PropertyGroup(WorkerSpecification specification, String prefix, List<String> keys) {
    properties = specification.properties();
    for (String key : properties.keySet()) {
      if (key.startsWith(prefix) && !keys.contains(key)) {
        // The value is not shown, since a mistaken key may hold a secret.
        throw invalid(
            "Unknown property \"%s\". Use %s."
                .formatted(key, (keys.size() > 1 ? "one of " : "") + String.join(", ", keys)));
      }
    }
  }

  /** The refusal of a specification. */
  public static UdfException invalid(String summary) {
    return UdfException.of(UdfException.Kind.INVALID_SPECIFICATION, summary);
  }

  public Optional<String> text(String key) {
    return Optional.ofNullable(properties.get(key));
  }

  public Optional<Long> number(String key, Range range) {
    return text(key).map(text -> range.parse(text, (rule, value) -> refusal(key, rule, value)));
  }

  public boolean flag(String key, boolean byDefault) {
    String text = text(key).orElse(Boolean.toString(byDefault));
    if (!text.equals("true") && !text.equals("false")) {
      throw refusal(key, "be true or false", '"' + text + '"');
    }
    return text.equals("true");
  }

  private static UdfException refusal(String key, String rule, String value) {
    return invalid("The property " + key + " must " + rule + ", not " + value + ".");
  }
}
