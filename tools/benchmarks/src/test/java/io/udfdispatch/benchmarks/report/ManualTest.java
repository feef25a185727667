package io.udfdispatch.benchmarks.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.benchmarks.cases.Benchmark;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The manual shows figures of the recorded run. */
class ManualTest {
  private static final Path DOCS = Path.of("../../docs");

  private Results recorded;

  @BeforeEach
  void read() throws IOException {
    recorded = Json.read(Files.readString(DOCS.resolve("performance.json")));
  }

  @Test
  void everyBenchmarkIsRecorded() {
    assertThat(recorded.benchmarks().keySet()).isEqualTo(Benchmark.all().keySet());
  }

  @Test
  void everyFigureInATableIsFromTheRecord() throws IOException {
    String page = Files.readString(DOCS.resolve("performance.md"));
    List<String> lines =
        recorded.benchmarks().values().stream().flatMap(List::stream).map(Markdown::line).toList();

    assertThat(page).contains(recorded.machine()).contains(recorded.benchmarks().keySet());
    assertThat(page.lines().filter(line -> line.startsWith("| ") && !line.startsWith("| Work ")))
        .isNotEmpty()
        .allSatisfy(row -> assertThat(lines).anyMatch(line -> line.strip().equals(row)));
  }

  @Test
  void everyMissedTargetIsOnThePage() throws IOException {
    String page = Files.readString(DOCS.resolve("performance.md"));
    recorded.benchmarks().values().stream()
        .flatMap(List::stream)
        .filter(Comparison::isMissed)
        .forEach(missed -> assertThat(page).contains(Markdown.line(missed)));
  }

  @Test
  void theChartIsDrawnFromTheRecord() throws IOException {
    assertThat(Files.readString(DOCS.resolve("performance.svg"))).isEqualTo(Chart.of(recorded));
  }
}
