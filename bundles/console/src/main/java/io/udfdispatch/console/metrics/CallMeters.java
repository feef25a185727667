package io.udfdispatch.console.metrics;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.distribution.HistogramSnapshot;
import io.udfdispatch.api.ActivityListener;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.console.text.Amounts;
import io.udfdispatch.support.text.Table;
import io.udfdispatch.support.text.Text;
import java.time.Duration;
import java.util.Comparator;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The meters of each function that handles call. Thread-safe. */
final class CallMeters implements ActivityListener {
  static final String DURATION = "udf.call.duration";

  /** For every function beyond the limit, and for a name that is unfit for a label. */
  private static final String OTHERS = "(others)";

  private static final String LABEL = "function";
  private static final String ANSWERED = "answered";
  private static final double MEDIAN = 0.5;
  private static final double TAIL = 0.99;

  private final MeterRegistry registry;
  private final MeterRegistry withPercentiles;
  private final Map<String, Meters> functions = new ConcurrentHashMap<>();

  /** The second registry is a member of the first. */
  CallMeters(MeterRegistry registry, MeterRegistry withPercentiles) {
    this.registry = registry;
    this.withPercentiles = withPercentiles;
  }

  @Override
  public void callEnded(CallEnd call) {
    Meters known = functions.get(call.function());
    Meters meters = known == null ? admit(call.function()) : known;
    meters.duration.record(call.duration());
    call.failure().map(UdfException::kind).map(meters::failed).orElse(meters.answered).increment();
  }

  private synchronized Meters admit(String function) {
    boolean hasRoom = functions.size() < ReportedNames.LIMIT;
    return functions.computeIfAbsent(
        hasRoom && function.matches("[\\w.:$-]{1,100}") ? function : OTHERS, Meters::new);
  }

  /** The counts are since the console started, and the times are of the last few minutes. */
  Table<?> table() {
    return new Table<>(
            functions.values().stream().sorted(Comparator.comparing(each -> each.name)).toList())
        .words("FUNCTION", each -> each.name)
        .amount("ANSWERED", each -> (long) each.answered.count())
        .amount("FAILED", each -> each.count(false))
        .amount("CANCELLED", each -> each.count(true))
        .amount("MEDIAN", each -> each.percentile(0))
        .amount("99TH", each -> each.percentile(1));
  }

  private final class Meters {
    final String name;
    final Timer duration;
    final Counter answered;
    private final Map<Kind, Counter> failures = new ConcurrentHashMap<>();

    Meters(String name) {
      this.name = name;
      duration =
          Timer.builder(DURATION)
              .description("From the start of a call, through any wait, to its end")
              .tag(LABEL, name)
              .publishPercentiles(MEDIAN, TAIL)
              .register(registry);
      answered = counter(ANSWERED);
      // A rate would miss the event that makes a series.
      failed(Kind.FUNCTION);
      failed(Kind.TIMEOUT);
    }

    Counter failed(Kind kind) {
      return failures.computeIfAbsent(kind, any -> counter(Text.word(kind)));
    }

    private Counter counter(String outcome) {
      return Counter.builder("udf.calls")
          .description("Calls through handles that have ended")
          .tags(LABEL, name, "outcome", outcome)
          .register(registry);
    }

    long count(boolean cancelled) {
      return failures.entrySet().stream()
          .filter(entry -> (entry.getKey() == Kind.CANCELLED) == cancelled)
          .mapToLong(entry -> (long) entry.getValue().count())
          .sum();
    }

    String percentile(int index) {
      HistogramSnapshot recent = withPercentiles.timer(DURATION, LABEL, name).takeSnapshot();
      long nanos = (long) recent.percentileValues()[index].value();
      return nanos == 0 ? "-" : Amounts.latency(Duration.ofNanos(nanos));
    }
  }
}
