package io.udfdispatch.tables;

import java.io.IOException;
import java.util.OptionalDouble;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.ipc.ArrowReader;

/** The batches of one of Arrow's readers, with its failures put into the user's terms. */
final class ReaderBatches implements Batches {
  private final ArrowReader reader;
  private Function<Exception, RuntimeException> explain;
  private final VectorSchemaRoot root;
  private final AtomicLong rows = new AtomicLong();
  private volatile long expectedRows;

  /** Takes over the reader, even if this throws. */
  ReaderBatches(ArrowReader reader, Function<Exception, RuntimeException> explain) {
    this.reader = reader;
    this.explain = explain;
    try {
      root = reader.getVectorSchemaRoot();
    } catch (IOException | RuntimeException failure) {
      close();
      throw explain.apply(failure);
    }
  }

  /** Says how many rows will come, which makes the progress known. */
  ReaderBatches expecting(long rowCount) {
    expectedRows = rowCount;
    return this;
  }

  @Override
  public OptionalDouble progress() {
    return expectedRows == 0
        ? OptionalDouble.empty()
        : OptionalDouble.of(Math.min(1, (double) rows.get() / expectedRows));
  }

  /** Changes the failures of later batches, for a format that knows what they mean. */
  ReaderBatches rewording(Function<RuntimeException, RuntimeException> reword) {
    explain = explain.andThen(reword);
    return this;
  }

  @Override
  public VectorSchemaRoot root() {
    return root;
  }

  @Override
  public DictionaryProvider dictionaries() {
    return reader;
  }

  @Override
  public boolean next() {
    try {
      if (reader.loadNextBatch()) {
        rows.addAndGet(root.getRowCount());
        return true;
      }
    } catch (IOException | RuntimeException failure) {
      throw explain.apply(failure);
    }
    return false;
  }

  @Override
  public void close() {
    try {
      reader.close();
    } catch (IOException ignored) {
      // Nothing was written, so nothing is lost.
    }
  }
}
