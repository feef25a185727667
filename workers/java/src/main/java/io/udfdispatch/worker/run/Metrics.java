package io.udfdispatch.worker.run;

import io.udfdispatch.validation.WorkerKeys;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;

/** One session's counters. Thread-safe. */
public final class Metrics {
  private static final int MAX_NAMES = 1000;
  private static final int MAX_NAME_LENGTH = 200;

  private final Map<String, Long> counts =
      new HashMap<>(
          WorkerKeys.STANDARD_METRICS.stream().collect(Collectors.toMap(name -> name, name -> 0L)));

  synchronized void add(String name, long amount) {
    if (name.length() > MAX_NAME_LENGTH
        || (counts.size() >= MAX_NAMES && !counts.containsKey(name))) {
      throw new IllegalArgumentException(
          "A session has at most %s metrics, with names of at most %s characters"
              .formatted(MAX_NAMES, MAX_NAME_LENGTH));
    }
    counts.merge(name, amount, Long::sum);
  }

  /** The counters, as the protocol carries them. */
  public synchronized Map<String, String> snapshot() {
    return counts.entrySet().stream()
        .collect(Collectors.toMap(Map.Entry::getKey, entry -> entry.getValue().toString()));
  }
}
