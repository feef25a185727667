package io.udfdispatch.benchmarks.measure;

import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/** A figure for each round, in the order of the rounds. */
public record Sample(List<Double> rounds) {
  public Sample {
    if (rounds.isEmpty()) {
      throw new IllegalArgumentException("A sample needs a round.");
    }
    rounds = List.copyOf(rounds);
  }

  public double median() {
    List<Double> sorted = rounds.stream().sorted().toList();
    return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
  }

  public double least() {
    return Collections.min(rounds);
  }

  public double most() {
    return Collections.max(rounds);
  }

  /** Each round over the other's round of the same turn, which met much the same noise. */
  public Sample over(Sample other) {
    return new Sample(
        IntStream.range(0, rounds.size())
            .mapToObj(turn -> rounds.get(turn) / other.rounds.get(turn))
            .toList());
  }
}
