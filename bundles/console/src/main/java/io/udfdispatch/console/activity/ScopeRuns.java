package io.udfdispatch.console.activity;

import io.udfdispatch.api.WorkerScope;
import java.time.Duration;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/** Each scope's failures in a row on one specification. Not thread-safe. */
final class ScopeRuns {
  static final int LIMIT = 64;

  /** The scope whose latest failure is oldest comes first, and makes room. */
  private final Map<WorkerScope, Streak> runs = new LinkedHashMap<>();

  private final Set<WorkerScope> failedSinceAnyWasServed = new HashSet<>();

  /** Returns whether it is the scope's first failure since any scope was served. */
  boolean add(WorkerScope scope, Duration now, String summary) {
    Streak earlier = runs.remove(scope);
    runs.put(scope, (earlier == null ? Streak.NONE : earlier).plus(1, now, summary));
    if (runs.size() > LIMIT) {
      WorkerScope oldest = runs.keySet().iterator().next();
      runs.remove(oldest);
      failedSinceAnyWasServed.remove(oldest);
    }
    return failedSinceAnyWasServed.add(scope);
  }

  void served(WorkerScope scope) {
    runs.remove(scope);
    failedSinceAnyWasServed.clear();
  }

  Map<WorkerScope, Streak> all() {
    return Collections.unmodifiableMap(runs);
  }
}
