package io.udfdispatch.tables;

import io.udfdispatch.arrow.call.BatchCursor;
import java.util.OptionalDouble;

/** A table that is being read. The code that reads it must close it. */
public interface Batches extends BatchCursor, AutoCloseable {
  /** The share of the table read so far, from 0 to 1, if known. Any thread may ask, at any time. */
  default OptionalDouble progress() {
    return OptionalDouble.empty();
  }

  /** A value for {@link #progress}. An empty table counts as read. */
  static OptionalDouble share(long done, long total) {
    return OptionalDouble.of(total == 0 ? 1 : Math.min(1, (double) done / total));
  }

  @Override
  void close();
}
