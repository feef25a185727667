package io.udfdispatch.cli.log;

import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.cli.log.ProgressBar.State;
import java.util.OptionalDouble;
import org.junit.jupiter.api.Test;

class ProgressBarTest {
  @Test
  void aKnownShareIsABarAndAnUnknownOneIsWords() {
    assertThat(ProgressBar.render(new State("Running", OptionalDouble.of(0.5), 12_000), 80))
        .isEqualTo("Running " + "█".repeat(15) + "░".repeat(15) + "  50%  12,000 rows");
    assertThat(ProgressBar.render(new State("Reading", OptionalDouble.empty(), 0), 80))
        .isEqualTo("Reading...");
  }

  @Test
  void theLineNeverWraps() {
    for (int width = 1; width < 80; width++) {
      assertThat(ProgressBar.render(new State("Running", OptionalDouble.of(1.2), 1_000_000), width))
          .hasSizeLessThan(width);
    }
  }
}
