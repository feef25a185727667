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

  public DecodedBatches(BatchReader reader) {
    this(reader, OptionalDouble::empty);
  }

  DecodedBatches(BatchReader reader, Supplier<OptionalDouble> progress) {
    this.reader = reader;
    this.progress = progress;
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
    return reader.next();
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
