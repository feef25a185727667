package io.udfdispatch.shuffle;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.osgi.annotation.versioning.ProviderType;

/** What became of a merge. Each merger is among either the answers or the failures. Immutable. */
@ProviderType
public interface MergeReport {
  ShuffleMerge merge();

  /** Each service's statuses by ascending reduce id, in the order that the mergers were given. */
  Map<Merger, List<MergeStatus>> answers();

  Map<Merger, MergeException> failures();

  /**
   * The merged block that a reducer should read. If several services have one, this is the one with
   * the most maps, since reading two could read a map twice.
   */
  Optional<MergedBlock> merged(int reduceId);

  /** The maps whose blocks a reducer must fetch one by one, besides that merged block. */
  MapIndexes unmerged(int reduceId);

  /** A status, and the service that holds its block. */
  @ProviderType
  interface MergedBlock {
    Merger merger();

    MergeStatus status();
  }
}
