package io.udfdispatch.shuffle.coordinator.round;

import static java.util.Objects.requireNonNull;

import io.udfdispatch.shuffle.MergeOptions;
import io.udfdispatch.shuffle.Merger;
import io.udfdispatch.shuffle.ShuffleMerge;
import java.util.LinkedHashSet;
import java.util.List;

/** The arguments of a round. The mergers keep their order, without duplicates. */
public record Plan(ShuffleMerge merge, List<Merger> mergers, int maps, MergeOptions options) {
  private static final int MOST_MERGERS = 1000;

  public Plan {
    requireNonNull(merge);
    requireNonNull(options);
    mergers = List.copyOf(new LinkedHashSet<>(mergers));
    if (mergers.size() > MOST_MERGERS) {
      throw new IllegalArgumentException(
          "A shuffle has at most 1,000 mergers, not " + mergers.size() + ".");
    }
    if (maps < 0) {
      throw new IllegalArgumentException("A shuffle cannot have " + maps + " maps.");
    }
  }
}
