package io.udfdispatch.benchmarks.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.udfdispatch.benchmarks.measure.Sample;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReportTest {
  private static final Sample LOW = new Sample(List.of(1.0, 2.0, 1.0));
  private static final Sample HIGH = new Sample(List.of(3.0, 4.0, 4.0));

  @Test
  void moreBytesASecondIsFaster() {
    Comparison line = Comparison.ofSpeed("w", Unit.BYTES_PER_SECOND, HIGH, "b", LOW);

    assertThat(Markdown.line(line.withTarget(3))).endsWith("| 3x | 2 to 4 | 3x: met |");
    assertThat(Markdown.line(line.withTarget(3.01))).endsWith("| 3.01x: **missed** |");
  }

  @Test
  void lessTimeIsFaster() {
    assertThat(Markdown.line(Comparison.ofSpeed("w", Unit.SECONDS, LOW, "b", HIGH)))
        .isEqualTo("| w | 1 s | 4 s, b | 3x | 2 to 4 |  |");
  }

  @Test
  void aCostIsMissedFromAbove() {
    Comparison line = Comparison.ofCost("w", Unit.SECONDS, HIGH, "b", LOW);

    assertThat(Markdown.line(line.withTarget(5))).contains("3x the time", "at most 5x: met");
    assertThat(Markdown.line(line.withTarget(2))).contains("at most 2x: **missed**");
  }

  @Test
  void jsonKeepsEveryRound() {
    Comparison line = Comparison.ofCost("a \"b\"", Unit.BYTES, HIGH, "c", LOW);
    Results results = new Results("machine", Map.of("name", List.of(line, line.withTarget(2))));

    assertThat(Json.read(Json.write(results))).isEqualTo(results);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "{", "[]", "{}", "{\"benchmarks\": {\"a\": [{}]}}"})
  void otherJsonIsRefused(String json) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Json.read(json))
        .withMessageContaining("bin/bench --json");
  }

  @Test
  void theChartShowsAMissAndKeepsTextAsText() {
    Comparison line = Comparison.ofSpeed("a <b> & c", Unit.SECONDS, LOW, "d", HIGH).withTarget(5);

    assertThat(Chart.of(new Results("machine", Map.of("name", List.of(line)))))
        .contains(">a &lt;b> &amp; c<", ">3x, missed<");
  }
}
