package io.udfdispatch.tables;

import io.udfdispatch.support.FileErrors;
import io.udfdispatch.tables.text.TextException;
import io.udfdispatch.tables.text.TextTable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.util.List;
import java.util.OptionalDouble;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.DensityAwareVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.DictionaryProvider;

/** The rows of a text file, in batches that are bounded in rows and in bytes. */
final class TextBatches implements Batches {
  private static final long BATCH_BYTES = 16 << 20;

  /** Vectors grow as they need. Arrow's own start would be dear in a table of many columns. */
  private static final int INITIAL_ROWS = 64;

  interface Survey {
    TextTable of(FileChannel file) throws IOException;
  }

  private final String name;
  private final FileChannel file;
  private final TextTable table;
  private final VectorSchemaRoot root;
  private final int batchRows;
  private final AtomicLong rowsRead = new AtomicLong();

  TextBatches(Source source, Survey survey, int batchRows, BufferAllocator allocator) {
    name = source.name();
    this.batchRows = batchRows;
    try {
      file = source.open();
    } catch (IOException failure) {
      throw explain(name, failure);
    }
    try {
      table = survey.of(file);
      root = VectorSchemaRoot.create(table.schema(), allocator);
    } catch (IOException | RuntimeException failure) {
      closeFile();
      throw explain(name, failure);
    }
  }

  @Override
  public VectorSchemaRoot root() {
    return root;
  }

  @Override
  public DictionaryProvider dictionaries() {
    return new DictionaryProvider.MapDictionaryProvider();
  }

  @Override
  public boolean next() {
    long wanted = Math.min(batchRows, table.rowCount() - rowsRead.get());
    try {
      if (wanted == 0) {
        table.checkEnded();
        return false;
      }
      List<FieldVector> vectors = root.getFieldVectors();
      vectors.forEach(TextBatches::renew);
      int rows = 0;
      for (long bytes = 0; rows < wanted && bytes < BATCH_BYTES; rows++) {
        bytes += table.readRow(vectors, rows);
      }
      root.setRowCount(rows);
      rowsRead.addAndGet(rows);
      return true;
    } catch (IOException | TextException failure) {
      throw explain(name, failure);
    }
  }

  @Override
  public OptionalDouble progress() {
    return OptionalDouble.of(
        table.rowCount() == 0 ? 1 : (double) rowsRead.get() / table.rowCount());
  }

  @Override
  public void close() {
    root.close();
    closeFile();
  }

  /** With new memory, in which every value is null; a slice may still share the old. */
  private static void renew(FieldVector vector) {
    if (vector instanceof DensityAwareVector nested) {
      nested.setInitialCapacity(INITIAL_ROWS, 1);
    } else {
      vector.setInitialCapacity(INITIAL_ROWS);
    }
    vector.allocateNew();
  }

  private void closeFile() {
    try {
      file.close();
    } catch (IOException ignored) {
      // Nothing was written that is still needed.
    }
  }

  private static RuntimeException explain(String name, Exception failure) {
    if (failure instanceof IOException fileError) {
      return TableException.reading(name, FileErrors.describe(fileError));
    }
    return failure instanceof TextException
        ? TableException.reading(name, String.valueOf(failure.getMessage()))
        : (RuntimeException) failure;
  }
}
