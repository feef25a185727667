package io.udfdispatch.console.metrics;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.udfdispatch.api.PoolStatus;
import io.udfdispatch.api.Snapshot;
import io.udfdispatch.support.text.Text;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * The meters of what a snapshot shows. They may be read on any thread, and set by one at a time.
 */
final class StateMeters {
  private enum Family {
    DISPATCHERS("udf.dispatchers", "Live dispatchers, one for each specification in use"),
    SESSIONS("udf.sessions.open", "Sessions that have no outcome yet"),
    WORKERS("udf.workers", "Worker processes"),
    MEMORY("udf.worker.resident.bytes", "The resident memory of all workers"),
    LARGEST("udf.worker.largest.bytes", "The resident memory of the largest worker"),
    REPORTED(
        "udf.worker.reported", "The sum of what live workers reported with their latest heartbeat"),
    DROPPED(
        "udf.worker.reports.dropped",
        "Numbers in the latest heartbeats that were left out, for their name"),
    TRAFFIC("udf.traffic.bytes", "The batches that callers have given and taken");

    private final String meter;
    private final String description;

    Family(String meter, String description) {
      this.meter = meter;
      this.description = description;
    }
  }

  private record Series(Family family, Tags tags) {
    // Written out for the reason in the console's package-info.
    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Series that && family == that.family && tags.equals(that.tags);
    }

    @Override
    public int hashCode() {
      return Objects.hash(family, tags);
    }
  }

  private static final class Reading {
    final Map<Series, Double> values = new HashMap<>();

    void add(Family family, double amount, String... tags) {
      values.merge(
          new Series(family, Tags.of(tags)),
          amount,
          family == Family.LARGEST ? Math::max : Double::sum);
    }
  }

  private static final String DISPATCHER = "dispatcher";
  private static final String STATE = "state";

  private final MeterRegistry registry;
  private final ReportedNames names =
      new ReportedNames("sessions", "functions_running", "arrow_bytes");
  private final Set<Series> registered = new HashSet<>();
  private volatile Map<Series, Double> values = Map.of();
  private long inputBytes;
  private long outputBytes;

  StateMeters(MeterRegistry registry) {
    this.registry = registry;
  }

  void show(Snapshot snapshot) {
    Reading reading = new Reading();
    reading.add(Family.DROPPED, 0);
    snapshot.factories().forEach(factory -> addZeros(reading, factory.name()));
    for (Snapshot.Dispatcher dispatcher : snapshot.dispatchers()) {
      String name = dispatcher.factory().name();
      reading.add(
          Family.DISPATCHERS,
          1,
          DISPATCHER,
          name,
          STATE,
          dispatcher.isDraining() ? "draining" : "serving");
      dispatcher
          .pool()
          .ifPresent(pool -> pool.workers().forEach(worker -> add(reading, dispatcher, worker)));
    }
    for (Snapshot.Session session : snapshot.sessions()) {
      String name = session.dispatcher().factory().name();
      reading.add(
          Family.SESSIONS, 1, DISPATCHER, name, STATE, session.isWaiting() ? "waiting" : "running");
    }
    snapshot
        .traffic()
        .forEach(
            (name, total) -> addTraffic(reading, name, total.inputBytes(), total.outputBytes()));
    inputBytes = snapshot.traffic().values().stream().mapToLong(Snapshot.Traffic::inputBytes).sum();
    outputBytes =
        snapshot.traffic().values().stream().mapToLong(Snapshot.Traffic::outputBytes).sum();
    values = reading.values;
    for (Series series : reading.values.keySet()) {
      if (registered.add(series)) {
        register(series);
      }
    }
  }

  long inputBytes() {
    return inputBytes;
  }

  long outputBytes() {
    return outputBytes;
  }

  private static void addZeros(Reading reading, String dispatcher) {
    for (String state : List.of("serving", "draining")) {
      reading.add(Family.DISPATCHERS, 0, DISPATCHER, dispatcher, STATE, state);
    }
    for (String state : List.of("running", "waiting")) {
      reading.add(Family.SESSIONS, 0, DISPATCHER, dispatcher, STATE, state);
    }
    for (PoolStatus.State state : PoolStatus.State.values()) {
      reading.add(Family.WORKERS, 0, DISPATCHER, dispatcher, STATE, Text.word(state));
    }
    reading.add(Family.MEMORY, 0, DISPATCHER, dispatcher);
    reading.add(Family.LARGEST, 0, DISPATCHER, dispatcher);
    addTraffic(reading, dispatcher, 0, 0);
  }

  private static void addTraffic(Reading reading, String dispatcher, long in, long out) {
    reading.add(Family.TRAFFIC, (double) in, DISPATCHER, dispatcher, "direction", "in");
    reading.add(Family.TRAFFIC, (double) out, DISPATCHER, dispatcher, "direction", "out");
  }

  private void add(Reading reading, Snapshot.Dispatcher owner, PoolStatus.Worker worker) {
    String dispatcher = owner.factory().name();
    reading.add(Family.WORKERS, 1, DISPATCHER, dispatcher, STATE, Text.word(worker.state()));
    reading.add(Family.MEMORY, (double) worker.residentBytes(), DISPATCHER, dispatcher);
    reading.add(Family.LARGEST, (double) worker.residentBytes(), DISPATCHER, dispatcher);
    worker
        .metrics()
        .forEach(
            (name, text) ->
                ReportedNames.number(text)
                    .ifPresent(amount -> report(reading, owner, name, amount)));
  }

  private void report(Reading reading, Snapshot.Dispatcher owner, String name, double amount) {
    if (names.admit(name, owner.specification())) {
      reading.add(Family.REPORTED, amount, ReportedNames.LABEL, name);
    } else {
      reading.add(Family.DROPPED, 1);
    }
  }

  private void register(Series series) {
    Family family = series.family();
    ToDoubleFunction<StateMeters> value = meters -> meters.values.getOrDefault(series, 0.0);
    if (family == Family.TRAFFIC) {
      FunctionCounter.builder(family.meter, this, value)
          .description(family.description)
          .tags(series.tags())
          .register(registry);
    } else {
      Gauge.builder(family.meter, this, value)
          .description(family.description)
          .tags(series.tags())
          .register(registry);
    }
  }
}
