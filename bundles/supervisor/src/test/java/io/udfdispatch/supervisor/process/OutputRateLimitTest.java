package io.udfdispatch.supervisor.process;

import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.fixtures.ManualTimer;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class OutputRateLimitTest {
  @Test
  void aFloodIsCutAndCountedUntilTheNextPeriod() {
    List<String> logged = new ArrayList<>();
    ManualTimer timer = new ManualTimer();
    OutputRateLimit ration = new OutputRateLimit(logged::add, timer);
    String line = "x".repeat(1024 - OutputRateLimit.LINE_COST);

    for (int i = 0; i < 5000; i++) {
      ration.accept(line);
    }
    timer.advance(OutputRateLimit.PERIOD);
    ration.accept("again");

    assertThat(logged)
        .hasSize(2048 + 2)
        .endsWith("(2,952 lines left out: a process may log 2 MiB in 10 s)", "again");
  }
}
