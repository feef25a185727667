package io.udfdispatch.benchmarks.measure;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class ScheduleTest {
  @Test
  void sidesTakeTurns() throws Exception {
    AtomicInteger clock = new AtomicInteger();
    Side side = time -> clock.incrementAndGet();

    assertThat(new Schedule(Duration.ZERO, 3, Duration.ZERO, Duration.ZERO).compare(side, side))
        .extracting(Sample::rounds)
        .containsExactly(List.of(1.0, 3.0, 5.0), List.of(2.0, 4.0, 6.0));
  }

  @Test
  void noRoundCountsWhileASideIsStillGettingFaster() throws Exception {
    AtomicInteger rounds = new AtomicInteger();
    Side improving = time -> Math.pow(2, Math.min(rounds.incrementAndGet(), 20));

    List<Sample> samples =
        new Schedule(Duration.ZERO, 2, Duration.ZERO, Duration.ofMinutes(1)).compare(improving);

    assertThat(samples.get(0).least()).isEqualTo(1 << 20);
  }

  @Test
  void theMedianOfAnEvenNumberLiesBetweenTwoRounds() {
    assertThat(new Sample(List.of(9.0, 1.0, 2.0, 4.0)).median()).isEqualTo(3);
    assertThat(new Sample(List.of(9.0, 1.0, 2.0)).median()).isEqualTo(2);
  }
}
