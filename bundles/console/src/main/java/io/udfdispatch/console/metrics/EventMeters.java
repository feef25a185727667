package io.udfdispatch.console.metrics;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.udfdispatch.api.ActivityListener;
import io.udfdispatch.api.FactoryInfo;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.support.text.Text;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/** The meters of what happens. Thread-safe. */
final class EventMeters implements ActivityListener {
  private static final String FINISHED = "finished";

  private final MeterRegistry registry;
  private final Set<String> dispatchers = ConcurrentHashMap.newKeySet();
  private final ReportedNames names =
      new ReportedNames("batches_in", "rows_in", "batches_out", "rows_out");
  private final AtomicLong finished = new AtomicLong();
  private final AtomicLong failed = new AtomicLong();
  private final Timer wait;
  private final Timer duration;
  private final Timer start;
  private final Counter dropped;

  EventMeters(MeterRegistry registry) {
    this.registry = registry;
    wait =
        Timer.builder("udf.session.wait")
            .description("From open until a session had a worker, or gave up")
            .register(registry);
    duration =
        Timer.builder("udf.session.duration")
            .description("From open until a session's outcome")
            .register(registry);
    start =
        Timer.builder("udf.worker.start")
            .description("From the decision to start a worker until it was ready")
            .register(registry);
    dropped =
        Counter.builder("udf.session.reports.dropped")
            .description("Numbers from sessions that were left out, for their name or their sign")
            .register(registry);
    Stream.of(Cause.values()).forEach(this::ends);
  }

  /** Starts a dispatcher's counters at zero. A rate would miss the event that makes a series. */
  void expect(String dispatcher) {
    if (dispatchers.add(dispatcher)) {
      sessions(dispatcher, FINISHED);
      Stream.of(Kind.values()).forEach(kind -> sessions(dispatcher, Text.word(kind)));
    }
  }

  @Override
  public void sessionEnded(SessionEnd session) {
    Optional<Kind> kind = session.failure().map(UdfException::kind);
    sessions(
            session.factory().map(FactoryInfo::name).orElse("none"),
            kind.map(Text::word).orElse(FINISHED))
        .increment();
    if (kind.isEmpty()) {
      finished.incrementAndGet();
    } else if (kind.get() != Kind.CANCELLED) {
      failed.incrementAndGet();
    }
    wait.record(session.waited());
    duration.record(session.duration());
    session
        .metrics()
        .forEach(
            (name, text) ->
                ReportedNames.number(text).ifPresent(amount -> report(session, name, amount)));
  }

  private void report(SessionEnd session, String name, double amount) {
    if (amount >= 0 && names.admit(name, session.specification())) {
      Counter.builder("udf.session.reported")
          .description("The sum of what sessions reported when they ended")
          .tag(ReportedNames.LABEL, name)
          .register(registry)
          .increment(amount);
    } else {
      dropped.increment();
    }
  }

  @Override
  public void workerStarted(WorkerSpecification specification, Duration startTime) {
    start.record(startTime);
  }

  @Override
  public void workerEnded(WorkerEnd worker) {
    ends(worker.cause()).increment();
  }

  long finished() {
    return finished.get();
  }

  long failed() {
    return failed.get();
  }

  private Counter sessions(String dispatcher, String outcome) {
    return Counter.builder("udf.sessions")
        .description("Sessions that have ended")
        .tags("dispatcher", dispatcher, "outcome", outcome)
        .register(registry);
  }

  private Counter ends(Cause cause) {
    return Counter.builder("udf.worker.ends")
        .description("Workers that have ended")
        .tag("cause", Text.word(cause))
        .register(registry);
  }
}
