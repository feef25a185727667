package io.udfdispatch.shuffle;

import org.osgi.annotation.versioning.ProviderType;

/** What one service merged for one reducer. Immutable, and equal by value. */
@ProviderType
public interface MergeStatus {
  int reduceId();

  /** The map tasks whose output is in the merged block. */
  MapIndexes maps();

  /** The size of the merged block. */
  long bytes();
}
