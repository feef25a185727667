package io.udfdispatch.console.metrics;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import io.micrometer.core.instrument.config.MeterFilter;
import io.micrometer.core.instrument.distribution.DistributionStatisticConfig;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.udfdispatch.api.ActivityListener;
import io.udfdispatch.api.Snapshot;
import io.udfdispatch.console.host.Host;
import io.udfdispatch.support.activity.ActivityListeners;
import io.udfdispatch.support.text.Table;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.LongStream;

/**
 * One platform's meters. No label holds a scope. Thread-safe.
 *
 * <p>Gauges never ask the platform. They show the latest snapshot, so one scrape is of one moment.
 */
public final class Metrics implements AutoCloseable {
  public static final String CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8";

  private static final double[] BUCKET_NANOS =
      LongStream.of(1, 10, 50, 250, 1_000, 2_500, 10_000, 60_000, 600_000)
          .mapToDouble(millis -> millis * 1e6)
          .toArray();

  /** A call can take far less than a session. */
  private static final double[] CALL_BUCKET_NANOS =
      LongStream.of(100, 250, 1_000, 2_500, 10_000, 25_000, 100_000, 250_000, 1_000_000, 10_000_000)
          .mapToDouble(micros -> micros * 1e3)
          .toArray();

  /** The sums over all dispatchers. The bytes start again from zero when the manager does. */
  public record Totals(long finished, long failed, long inputBytes, long outputBytes) {}

  private final Host host;
  private final PrometheusMeterRegistry prometheus =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  private final CompositeMeterRegistry all = new CompositeMeterRegistry();
  private final EventMeters events;
  private final CallMeters calls;
  private final StateMeters state;
  private volatile long generation;

  /** The platform's id keeps its MBeans apart from those of others in the JVM. */
  public Metrics(Host host, BooleanSupplier healthy, String platformId) {
    this.host = host;
    prometheus.config().meterFilter(new Buckets());
    all.add(prometheus).add(Jmx.registry(platformId));
    events = new EventMeters(all);
    calls = new CallMeters(all, prometheus);
    state = new StateMeters(all);
    Gauge.builder("udf.healthy", () -> healthy.getAsBoolean() ? 1 : 0)
        .description("1 while /health says ok")
        .register(all);
  }

  public ActivityListener listener() {
    return new ActivityListeners(List.of(events, calls));
  }

  /** Calls, failures and latency for each function. */
  public Table<?> functions() {
    return calls.table();
  }

  /** Takes one snapshot for the gauges. */
  public void refresh() {
    long seen = generation;
    Snapshot snapshot = host.snapshotOrEmpty();
    synchronized (this) {
      // Of two that overlap, either may be the older, and a counter must not go back.
      if (generation == seen) {
        generation = seen + 1;
        snapshot.factories().forEach(factory -> events.expect(factory.name()));
        state.show(snapshot);
      }
    }
  }

  /** Everything as it is now, in Prometheus's text format. */
  public String scrape() {
    refresh();
    synchronized (this) {
      return prometheus.scrape();
    }
  }

  public synchronized Totals totals() {
    return new Totals(events.finished(), events.failed(), state.inputBytes(), state.outputBytes());
  }

  /** Unregisters the MBeans. */
  @Override
  public void close() {
    all.close();
  }

  /** For Prometheus alone: JMX has percentiles, and would get an MBean for each bucket. */
  private static final class Buckets implements MeterFilter {
    @Override
    public DistributionStatisticConfig configure(Meter.Id id, DistributionStatisticConfig given) {
      return DistributionStatisticConfig.builder()
          .serviceLevelObjectives(
              id.getName().equals(CallMeters.DURATION) ? CALL_BUCKET_NANOS : BUCKET_NANOS)
          .build()
          .merge(given);
    }
  }
}
