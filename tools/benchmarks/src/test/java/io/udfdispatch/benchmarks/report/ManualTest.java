package io.udfdispatch.benchmarks.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.benchmarks.cases.Benchmark;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The manual shows the recorded run, whole. */
class ManualTest {
  private static final Path DOCS = Path.of("../../docs");

  private Results recorded;

  @BeforeEach
  void read() throws IOException {
    recorded = Json.read(Files.readString(DOCS.resolve("performance.json")));
  }

  @Test
  void everyBenchmarkIsRecordedAndEveryLineIsShown() throws IOException {
    assertThat(recorded.benchmarks().keySet()).isEqualTo(Benchmark.all().keySet());
    assertThat(Files.readString(DOCS.resolve("performance.md")))
        .contains(recorded.machine())
        .contains(
            recorded.benchmarks().values().stream()
                .flatMap(List::stream)
                .map(Markdown::line)
                .toList());
  }

  @Test
  void theChartIsDrawnFromTheRecord() throws IOException {
    assertThat(Files.readString(DOCS.resolve("performance.svg"))).isEqualTo(Chart.of(recorded));
  }
}
