package io.udfdispatch.settings;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Collection;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * One element of a configuration type. It converts strictly: Declarative Services would read
 * "flase" as false, and cut a number that does not fit.
 */
record Setting(String name, Class<?> type, Object defaultValue, Range range) {
  static Setting of(Method element, Range range) {
    return new Setting(
        element.getName(),
        element.getReturnType(),
        requireNonNull(element.getDefaultValue()),
        range);
  }

  /**
   * Converts text, or any of Config Admin's types, to this setting's own.
   *
   * @throws IllegalArgumentException naming the setting
   */
  Object convert(Object given) {
    if (type == String[].class) {
      return items(given).map(String::strip).filter(item -> !item.isEmpty()).toArray(String[]::new);
    }
    if (given.getClass().isArray() || given instanceof Collection) {
      throw Settings.refusal(name, "be one value", "a list");
    }
    String text = given.toString().strip();
    if (type == String.class) {
      return text;
    }
    if (type == boolean.class) {
      return truth(text);
    }
    long number = range.parse(text, (rule, value) -> Settings.refusal(name, rule, value));
    if (type == int.class) {
      return (int) number;
    }
    return number;
  }

  static String show(Object value) {
    return value instanceof String[] items ? String.join(",", items) : value.toString();
  }

  private Stream<String> items(Object given) {
    if (given instanceof Object[] array) {
      return Arrays.stream(array).map(String::valueOf);
    }
    if (given instanceof Collection<?> collection) {
      return collection.stream().map(String::valueOf);
    }
    if (given instanceof String text) {
      return Stream.of(text.split(",", -1));
    }
    throw Settings.refusal(name, "be a list of texts", "a " + given.getClass().getSimpleName());
  }

  private boolean truth(String text) {
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "true" -> true;
      case "false" -> false;
      default -> throw Settings.refusal(name, "be true or false", '"' + text + '"');
    };
  }
}
