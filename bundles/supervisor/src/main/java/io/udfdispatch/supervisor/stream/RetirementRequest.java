package io.udfdispatch.supervisor.stream;

import io.udfdispatch.spi.WorkerEvent;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * A worker's request to get no more sessions. It comes as a metric in a session's terminator.
 *
 * @param reason the worker's own words
 * @param terminator the terminator without that metric, which is not meant for the caller
 */
record RetirementRequest(String reason, WorkerEvent terminator) {
  private static final String METRIC = "udfdispatch.retire";

  /** Empty unless the event is a terminator that has the metric. */
  static Optional<RetirementRequest> in(WorkerEvent event) {
    if (event instanceof WorkerEvent.Finished end) {
      return in(end.metrics(), rest -> new WorkerEvent.Finished(rest, end.data(), end.error()));
    }
    if (event instanceof WorkerEvent.Cancelled end) {
      return in(end.metrics(), rest -> new WorkerEvent.Cancelled(rest, end.error()));
    }
    return Optional.empty();
  }

  private static Optional<RetirementRequest> in(
      Map<String, String> metrics, Function<Map<String, String>, WorkerEvent> withMetrics) {
    String reason = metrics.get(METRIC);
    if (reason == null) {
      return Optional.empty();
    }
    Map<String, String> rest = new LinkedHashMap<>(metrics);
    rest.remove(METRIC);
    return Optional.of(
        new RetirementRequest(reason, withMetrics.apply(Collections.unmodifiableMap(rest))));
  }
}
