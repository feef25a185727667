package io.udfdispatch.console.metrics;

import static io.udfdispatch.console.Fakes.died;
import static io.udfdispatch.console.Fakes.failed;
import static io.udfdispatch.console.Fakes.finished;
import static io.udfdispatch.console.Fakes.specification;
import static io.udfdispatch.console.Fakes.worker;
import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.api.ActivityListener;
import io.udfdispatch.api.PoolStatus;
import io.udfdispatch.api.Snapshot;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.console.Fakes;
import io.udfdispatch.console.host.Host;
import io.udfdispatch.fixtures.ManualTimer;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class MetricsTest {
  private static final WorkerSpecification WORKER = specification("worker");
  private static final MBeanServer JMX = ManagementFactory.getPlatformMBeanServer();

  private final AtomicInteger snapshots = new AtomicInteger();
  private List<PoolStatus.Worker> workers = List.of();
  private final Host host =
      new Fakes.Snapshots(() -> Fakes.snapshot(workers, 100L * snapshots.incrementAndGet()));
  private final Metrics metrics = new Metrics(host, () -> true, "one");

  private record Answered(
      WorkerScope scope, String function, Duration duration, Optional<UdfException> failure)
      implements ActivityListener.CallEnd {}

  @Test
  void onlySoManyFunctionsGetALabelOfTheirOwn() {
    Stream.concat(Stream.of("with \"quotes\""), IntStream.range(0, 1000).mapToObj(n -> "f" + n))
        .map(
            name -> new Answered(WorkerScope.DEFAULT, name, Duration.ofMillis(2), Optional.empty()))
        .forEach(metrics.listener()::callEnded);

    assertThat(metrics.functions().rows()).hasSize(64);
    assertThat(metrics.scrape())
        .contains("udf_calls_total{function=\"(others)\",outcome=\"answered\"} 938")
        .doesNotContain("quotes");
  }

  @AfterEach
  void leavesNoMBean() throws Exception {
    metrics.close();
    assertThat(JMX.queryNames(new ObjectName("io.udfdispatch:*"), null)).isEmpty();
  }

  private List<String> samples() {
    return metrics.scrape().lines().filter(line -> !line.startsWith("#")).toList();
  }

  private List<String> series() {
    return samples().stream().map(line -> line.substring(0, line.lastIndexOf(' '))).toList();
  }

  @Test
  void oneScrapeTakesOneSnapshotAndShowsEverything() {
    workers =
        List.of(
            worker("a", 300, Map.of("arrow_bytes", "5", "mood", "fine")),
            worker("b", 400, Map.of("arrow_bytes", "1.5")));
    metrics.listener().sessionEnded(finished(WORKER, "a", Map.of("rows_in", "7")));
    metrics.listener().sessionEnded(failed(WORKER, Kind.WORKER_DIED));
    metrics.listener().workerStarted(WORKER, Duration.ofMillis(500));
    metrics.listener().workerEnded(died(WORKER, 1));
    assertThat(samples())
        .contains(
            "udf_sessions_total{dispatcher=\"process\",outcome=\"finished\"} 1.0",
            "udf_sessions_total{dispatcher=\"process\",outcome=\"worker_died\"} 1.0",
            "udf_sessions_total{dispatcher=\"process\",outcome=\"timeout\"} 0.0",
            "udf_traffic_bytes_total{direction=\"in\",dispatcher=\"process\"} 100.0",
            "udf_session_wait_seconds_bucket{le=\"0.01\"} 1",
            "udf_session_wait_seconds_bucket{le=\"0.05\"} 2",
            "udf_session_duration_seconds_sum 2.0",
            "udf_worker_start_seconds_sum 0.5",
            "udf_workers{dispatcher=\"process\",state=\"idle\"} 2.0",
            "udf_worker_ends_total{cause=\"exited\"} 1.0",
            "udf_worker_resident_bytes{dispatcher=\"process\"} 700.0",
            "udf_worker_largest_bytes{dispatcher=\"process\"} 400.0",
            "udf_worker_reported{metric=\"arrow_bytes\"} 6.5",
            "udf_session_reported_total{metric=\"rows_in\"} 7.0",
            "udf_healthy 1.0")
        .noneMatch(line -> line.contains("mood"));
    assertThat(snapshots).hasValue(1);
  }

  @Test
  void tenThousandScopesMakeNoMoreSeriesThanOne() throws Exception {
    workers = List.of(worker("first", 1, Map.of("sessions", "1")));
    metrics.listener().sessionEnded(finished(WORKER, "first", Map.of("rows_in", "1")));
    List<String> before = series();
    int beans = JMX.getMBeanCount();
    workers =
        IntStream.range(0, 10_000)
            .mapToObj(index -> worker("scope" + index, 1, Map.of("sessions", "1")))
            .toList();
    for (int index = 0; index < 10_000; index++) {
      metrics
          .listener()
          .sessionEnded(
              finished(specification("w" + index), "scope" + index, Map.of("rows_in", "1")));
    }
    assertThat(series()).isEqualTo(before);
    assertThat(JMX.getMBeanCount()).isEqualTo(beans);
    assertThat(samples()).contains("udf_session_reported_total{metric=\"rows_in\"} 10001.0");
  }

  @Test
  void aWorkerThatInventsNamesGetsOnlySoManyAndCrowdsOutNoneOfOurs() {
    int before = series().size();
    for (int round = 0; round < 10; round++) {
      Map<String, String> invented = new HashMap<>();
      for (int index = 0; index < 1000; index++) {
        invented.put("n" + round + "." + index, "1");
      }
      workers = List.of(worker("a", 1, invented));
      metrics.listener().sessionEnded(finished(WORKER, "a", invented));
      assertThat(series().size()).isBetween(before + 100, before + 2 * ReportedNames.LIMIT);
    }
    metrics.listener().sessionEnded(finished(WORKER, "a", Map.of("rows_out", "3")));
    assertThat(samples())
        .contains(
            "udf_session_reported_total{metric=\"rows_out\"} 3.0",
            "udf_session_reports_dropped_total 9940.0",
            "udf_worker_reports_dropped 1000.0");
  }

  @Test
  void oddNamesAndNumbersMakeNoSeries() {
    List<String> before = series();
    Map<String, String> odd =
        Map.of(
            "x".repeat(65),
            "1",
            "a\"} 1\nb",
            "1",
            "",
            "1",
            "nan",
            "NaN",
            "huge",
            "1e999",
            "hex",
            "0x1p3");
    workers = List.of(worker("a", 1, odd));
    metrics.listener().sessionEnded(finished(WORKER, "a", odd));
    metrics.listener().sessionEnded(finished(WORKER, "a", Map.of("rows_in", "-1")));
    assertThat(series()).isEqualTo(before);
  }

  @Test
  void twoPlatformsKeepTheirMBeansApart() throws Exception {
    String finished = ",name=udf_sessions,dispatcher=process,outcome=finished";
    try (Metrics other = new Metrics(host, () -> false, "a:b,c")) {
      other.refresh();
      metrics.listener().sessionEnded(finished(WORKER, "a", Map.of()));
      assertThat(
              JMX.getAttribute(
                  new ObjectName("io.udfdispatch:platform=\"a:b,c\"" + finished), "Count"))
          .isEqualTo(0L);
    }
    assertThat(JMX.getAttribute(new ObjectName("io.udfdispatch:platform=one" + finished), "Count"))
        .isEqualTo(1L);
    assertThat(
            JMX.getAttribute(
                new ObjectName("io.udfdispatch:platform=one,name=udf_healthy"), "Value"))
        .isEqualTo(1.0);
  }

  @Test
  void aSnapshotThatIsOvertakenCannotTurnACounterBack() {
    AtomicReference<Runnable> meanwhile = new AtomicReference<>();
    Host slow =
        new Fakes.Snapshots(
            () -> {
              Snapshot taken = host.snapshotOrEmpty();
              meanwhile.getAndSet(() -> {}).run();
              return taken;
            });
    try (Metrics racing = new Metrics(slow, () -> true, "two")) {
      meanwhile.set(racing::refresh);
      racing.refresh();
      assertThat(racing.totals().inputBytes()).isEqualTo(200);
    }
  }

  @Test
  void throughputSurvivesANewManagerAndForgetsWhatIsOld() {
    ManualTimer timer = new ManualTimer();
    Throughput throughput = new Throughput(timer);
    for (long total : new long[] {1000, 3000, 500}) {
      throughput.record(new Metrics.Totals(0, 0, total, 0));
      timer.advance(Throughput.INTERVAL);
    }
    assertThat(throughput.points())
        .containsExactly(new Throughput.Point(2000, 1000, 0), new Throughput.Point(0, 250, 0));
    timer.advance(Throughput.SPAN);
    throughput.record(new Metrics.Totals(0, 0, 500, 0));
    assertThat(throughput.points()).isEmpty();
  }
}
