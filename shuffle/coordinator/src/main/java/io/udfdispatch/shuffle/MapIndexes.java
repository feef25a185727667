package io.udfdispatch.shuffle;

import java.util.stream.IntStream;
import org.osgi.annotation.versioning.ProviderType;

/** An immutable set of map tasks. Its text has the ranges, as in "0-3,7", cut short if many. */
@ProviderType
public interface MapIndexes {
  boolean contains(int mapIndex);

  int size();

  /** In ascending order. */
  IntStream stream();
}
