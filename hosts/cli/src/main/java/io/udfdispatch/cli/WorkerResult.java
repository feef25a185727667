package io.udfdispatch.cli;

import io.udfdispatch.arrow.ArrowDataException;
import io.udfdispatch.arrow.ValueChecks;
import io.udfdispatch.arrow.call.BatchReader;
import io.udfdispatch.cli.table.Batches;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.DictionaryProvider;

/** What a worker returns, as a table whose values are checked. It owns the reader. */
final class WorkerResult implements Batches {
  private final BatchReader reader;
  private final ValueChecks values = new ValueChecks();

  WorkerResult(BatchReader reader) {
    this.reader = reader;
  }

  /** The number of rows so far. */
  long rows() {
    return reader.rows();
  }

  @Override
  public boolean next() {
    if (!reader.next()) {
      return false;
    }
    try {
      values.check(root(), dictionaries());
    } catch (ArrowDataException invalid) {
      throw Failure.ofWorker("The function's result is not valid. " + invalid.getMessage());
    }
    return true;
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
  public void close() {
    reader.close();
  }
}
