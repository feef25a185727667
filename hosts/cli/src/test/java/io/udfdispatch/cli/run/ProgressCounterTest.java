package io.udfdispatch.cli.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.cli.log.ProgressBar.State;
import java.util.OptionalDouble;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ProgressCounterTest {
  private static final OptionalDouble ALL = OptionalDouble.of(1);
  private static final OptionalDouble HALF = OptionalDouble.of(0.5);
  private static final OptionalDouble UNKNOWN = OptionalDouble.empty();

  private final ProgressCounter counter = new ProgressCounter();

  @Test
  void batchesThatWaitForASlowFunctionAreNotDone() {
    IntStream.range(0, 4).forEach(batch -> counter.sent(100));
    counter.returned();

    assertThat(counter.state(ALL)).isEqualTo(new State("Running", OptionalDouble.of(0.25), 100));
    assertThat(counter.state(UNKNOWN)).isEqualTo(new State("Running", UNKNOWN, 100));
  }

  @Test
  void aFunctionThatHasReturnedNothingIsNeverShownAsComplete() {
    assertThat(counter.state(HALF)).isEqualTo(new State("Starting", UNKNOWN, 0));
    counter.sent(100);

    assertThat(counter.state(HALF)).isEqualTo(new State("Sending", HALF, 100));
    assertThat(counter.state(ALL)).isEqualTo(new State("Running", UNKNOWN, 0));
  }

  @Test
  void moreBatchesOutThanInCountForNoMoreThanWasSent() {
    counter.sent(100);
    counter.returned();
    counter.returned();

    assertThat(counter.state(HALF)).isEqualTo(new State("Running", HALF, 100));
  }
}
