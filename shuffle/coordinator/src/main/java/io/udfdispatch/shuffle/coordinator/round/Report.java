package io.udfdispatch.shuffle.coordinator.round;

import io.udfdispatch.shuffle.MapIndexes;
import io.udfdispatch.shuffle.MergeException;
import io.udfdispatch.shuffle.MergeReport;
import io.udfdispatch.shuffle.MergeStatus;
import io.udfdispatch.shuffle.Merger;
import io.udfdispatch.shuffle.ShuffleMerge;
import io.udfdispatch.shuffle.coordinator.wire.Bitmap;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A round's outcomes at one moment. */
final class Report implements MergeReport {
  private record Block(Merger merger, MergeStatus status) implements MergedBlock {}

  private final ShuffleMerge merge;
  private final Bitmap allMaps;
  private final Map<Merger, List<MergeStatus>> answers;
  private final Map<Merger, MergeException> failures;
  private final Map<Integer, MergedBlock> blocks = new HashMap<>();

  Report(Plan plan, Map<Merger, List<MergeStatus>> answers, Map<Merger, MergeException> failures) {
    merge = plan.merge();
    allMaps = Bitmap.below(plan.maps());
    this.answers = inOrder(plan.mergers(), answers);
    this.failures = inOrder(plan.mergers(), failures);
    this.answers.forEach(
        (merger, statuses) ->
            statuses.forEach(
                status ->
                    blocks.merge(
                        status.reduceId(), new Block(merger, status), Report::withMoreMaps)));
  }

  private static <T> Map<Merger, T> inOrder(List<Merger> mergers, Map<Merger, T> values) {
    Map<Merger, T> ordered = new LinkedHashMap<>();
    mergers.forEach(merger -> ordered.computeIfAbsent(merger, values::get));
    return Collections.unmodifiableMap(ordered);
  }

  private static MergedBlock withMoreMaps(MergedBlock first, MergedBlock second) {
    return second.status().maps().size() > first.status().maps().size() ? second : first;
  }

  @Override
  public ShuffleMerge merge() {
    return merge;
  }

  @Override
  public Map<Merger, List<MergeStatus>> answers() {
    return answers;
  }

  @Override
  public Map<Merger, MergeException> failures() {
    return failures;
  }

  @Override
  public Optional<MergedBlock> merged(int reduceId) {
    return Optional.ofNullable(blocks.get(reduceId));
  }

  @Override
  public MapIndexes unmerged(int reduceId) {
    return merged(reduceId).map(block -> allMaps.without(block.status().maps())).orElse(allMaps);
  }

  @Override
  public String toString() {
    return merge + ": answers from " + answers.keySet() + ", failures " + failures;
  }
}
