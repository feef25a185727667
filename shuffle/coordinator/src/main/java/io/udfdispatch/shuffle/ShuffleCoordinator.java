package io.udfdispatch.shuffle;

import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import org.osgi.annotation.versioning.ProviderType;

/**
 * Tells shuffle services, ours or Spark's, to finalize a merge, and collects what they merged.
 *
 * <p>Published as an OSGi service. Thread-safe, and no method blocks. Futures complete on a thread
 * of the coordinator's, under no lock. Once it has stopped, they fail with {@link
 * MergeException.Kind#UNAVAILABLE}.
 */
@ProviderType
public interface ShuffleCoordinator {
  /**
   * Finalizes on one service, now. Cancelling the future ends the call.
   *
   * @return the statuses by ascending reduce id, or a {@link MergeException}
   */
  CompletableFuture<List<MergeStatus>> finalizeMerge(
      Merger merger, ShuffleMerge merge, MergeOptions options);

  /**
   * Begins to wait for a shuffle's pushes. An answer that misses the deadline is dropped.
   *
   * @param maps how many map tasks the shuffle has
   * @throws IllegalArgumentException if that is negative, or there are over 1,000 mergers
   */
  MergeRound begin(ShuffleMerge merge, Collection<Merger> mergers, int maps, MergeOptions options);

  /**
   * The same, but goes on listening after the deadline, for {@link MergeOptions#lateTime}.
   *
   * @param lateAnswers is given the merger that has answered, and the report with that answer
   *     added. It is called for one at a time, and after the first report is complete.
   */
  MergeRound begin(
      ShuffleMerge merge,
      Collection<Merger> mergers,
      int maps,
      MergeOptions options,
      BiConsumer<Merger, MergeReport> lateAnswers);
}
