package io.udfdispatch.tables;

import io.udfdispatch.arrow.call.BatchCursor;
import java.util.OptionalDouble;

/** A table that is being read, and that its reader closes. */
public interface Batches extends BatchCursor, AutoCloseable {
  /** The share of the table read so far, from 0 to 1, if known. Any thread may ask, at any time. */
  default OptionalDouble progress() {
    return OptionalDouble.empty();
  }

  @Override
  void close();
}
