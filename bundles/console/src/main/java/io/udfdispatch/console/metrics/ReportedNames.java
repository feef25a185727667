package io.udfdispatch.console.metrics;

import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.console.text.Secrets;
import java.util.HashSet;
import java.util.List;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.regex.Pattern;

/** Admits only so many of the names that workers choose, since each is a series. Thread-safe. */
final class ReportedNames {
  static final int LIMIT = 64;
  static final String LABEL = "metric";

  private static final Pattern NAME = Pattern.compile("[\\w.-]{1,64}");

  /** Small enough that no sum of them overflows. */
  private static final Pattern NUMBER =
      Pattern.compile("-?\\d{1,20}(\\.\\d{1,30})?([eE][-+]?\\d{1,2})?");

  private final Set<String> admitted;

  /** Our own workers' names have a place from the start, so that no function can crowd them out. */
  ReportedNames(String... reserved) {
    admitted = new HashSet<>(List.of(reserved));
  }

  static OptionalDouble number(String text) {
    return NUMBER.matcher(text).matches()
        ? OptionalDouble.of(Double.parseDouble(text))
        : OptionalDouble.empty();
  }

  /** Anyone may read the metrics, so a name that holds a known secret is refused. */
  synchronized boolean admit(String name, WorkerSpecification reporter) {
    return admitted.contains(name)
        || (admitted.size() < LIMIT
            && NAME.matcher(name).matches()
            && Secrets.hide(reporter, name).equals(name)
            && admitted.add(name));
  }
}
