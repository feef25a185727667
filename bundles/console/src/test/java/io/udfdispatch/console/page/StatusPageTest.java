package io.udfdispatch.console.page;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.Gson;
import io.udfdispatch.api.PoolStatus;
import io.udfdispatch.console.Fakes;
import io.udfdispatch.console.activity.FailureLog;
import io.udfdispatch.console.activity.FailureRuns;
import io.udfdispatch.console.activity.HealthRule;
import io.udfdispatch.console.host.Host;
import io.udfdispatch.console.metrics.Metrics;
import io.udfdispatch.console.metrics.Throughput;
import io.udfdispatch.console.view.Health;
import io.udfdispatch.fixtures.ManualTimer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class StatusPageTest {
  @Test
  void showsOnlySoManyPoolsAndCountsTheRest() {
    List<PoolStatus.Worker> workers =
        IntStream.range(0, 10_000)
            .mapToObj(index -> Fakes.worker("x".repeat(500) + index, 1, Map.of()))
            .toList();
    Host host = new Fakes.Snapshots(() -> Fakes.snapshot(workers, 0));
    ManualTimer timer = new ManualTimer();
    Health health =
        new Health(host, new FailureRuns(timer, () -> new HealthRule(1, Duration.ofMinutes(1))));
    try (Metrics metrics = new Metrics(host, health::isGood, "page")) {
      StatusPage page =
          new StatusPage(host, health, new FailureLog(), new Throughput(timer), metrics);
      String json = page.routes().get("/status.json").answer().get().body();
      StatusPage.Status status = new Gson().fromJson(json, StatusPage.Status.class);
      assertThat(status.pools().rows()).hasSize(50);
      assertThat(status.pools().leftOut()).isEqualTo(9_950);
      assertThat(status.figures().workers()).isEqualTo(10_000);
      assertThat(json).hasSizeLessThan(20_000);
    }
  }
}
