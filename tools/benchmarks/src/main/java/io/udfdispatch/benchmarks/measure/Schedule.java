package io.udfdispatch.benchmarks.measure;

import io.udfdispatch.support.Deadline;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** How long sides warm up, and how many turns they then take. */
public record Schedule(Duration round, int turns, Duration leastWarmUp, Duration mostWarmUp) {
  /**
   * On two cores the JIT compiler is busy with gRPC for a good 15 s, through which rounds are
   * steady.
   */
  public static final Schedule FULL =
      new Schedule(Duration.ofSeconds(1), 11, Duration.ofSeconds(20), Duration.ofSeconds(30));

  /** Enough to see that every side works. Its figures mean nothing. */
  public static final Schedule GLANCE =
      new Schedule(Duration.ZERO, 1, Duration.ZERO, Duration.ZERO);

  private static final int WINDOW = 3;
  private static final double STEADY = 0.05;

  /** For each point of a curve, whose sides have run before. */
  public Schedule shortened() {
    return new Schedule(
        round.dividedBy(2), Math.min(turns, 5), Duration.ZERO, mostWarmUp.dividedBy(10));
  }

  /** For sides that take this many times as long to warm up. */
  public Schedule withLongerWarmUp(int times) {
    return new Schedule(
        round, turns, leastWarmUp.multipliedBy(times), mostWarmUp.multipliedBy(times));
  }

  /** Warms each side up, and has them take turns. Returns their samples, in their order. */
  public List<Sample> compare(Side... sides) throws Exception {
    for (Side side : sides) {
      warmUp(side);
    }
    List<List<Double>> rounds = Stream.of(sides).<List<Double>>map(s -> new ArrayList<>()).toList();
    for (int turn = 0; turn < turns; turn++) {
      for (int index = 0; index < sides.length; index++) {
        rounds.get(index).add(sides[index].round(round));
      }
    }
    return rounds.stream().map(Sample::new).toList();
  }

  /** Runs a side until its figure has stopped moving, within this schedule's limits. */
  public void warmUp(Side side) throws Exception {
    Deadline earliest = Deadline.after(leastWarmUp);
    Deadline latest = Deadline.after(mostWarmUp);
    List<Double> rounds = new ArrayList<>();
    while (!latest.hasPassed() && !(earliest.hasPassed() && isSteady(rounds))) {
      rounds.add(side.round(round));
    }
  }

  static boolean isSteady(List<Double> rounds) {
    int end = rounds.size();
    if (end < 2 * WINDOW) {
      return false;
    }
    double before = new Sample(rounds.subList(end - 2 * WINDOW, end - WINDOW)).median();
    double now = new Sample(rounds.subList(end - WINDOW, end)).median();
    return Math.abs(now / before - 1) <= STEADY;
  }
}
