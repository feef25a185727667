package io.udfdispatch.tables;

import io.udfdispatch.arrow.call.BatchReader;
import java.util.OptionalDouble;
import java.util.function.Supplier;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.DictionaryProvider;

/** A reader of Arrow messages as a table. It owns the reader. */
public final class DecodedBatches implements Batches {
  private final BatchReader reader;
  private final Supplier<OptionalDouble> progress;
  private Runnable listener = () -> {};

  public DecodedBatches(BatchReader reader) {
    this(reader, OptionalDouble::empty);
  }

  DecodedBatches(BatchReader reader, Supplier<OptionalDouble> progress) {
    this.reader = reader;
    this.progress = progress;
  }

  /** Has {@link #next} call the listener for each batch that it finds. */
  public DecodedBatches onEachBatch(Runnable listener) {
    this.listener = listener;
    return this;
  }

  /** The number of rows so far. */
  public long rows() {
    return reader.rows();
  }

  @Override
  public VectorSchemaRoot root() {
    return reader.root();
  }

  @Override
  public DictionaryProvider dictionaries() {
    return reader.dictionaries();
  }

  @Override
  public boolean next() {
    boolean found = reader.next();
    if (found) {
      listener.run();
    }
    return found;
  }

  @Override
  public OptionalDouble progress() {
    return progress.get();
  }

  @Override
  public void close() {
    reader.close();
  }
}
