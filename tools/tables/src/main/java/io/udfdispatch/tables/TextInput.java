package io.udfdispatch.tables;

import io.udfdispatch.arrow.Dictionaries;
import io.udfdispatch.support.FileErrors;
import io.udfdispatch.tables.text.TextException;
import io.udfdispatch.tables.text.TextTable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.util.List;
import java.util.OptionalDouble;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.DensityAwareVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.commons.io.IOUtils;

/** Reads a text file, in batches that are bounded in rows and in bytes. */
final class TextInput implements Batches {
  private static final long BATCH_BYTES = 16 << 20;

  /** Vectors grow as needed. Arrow's default size would waste memory in a table of many columns. */
  private static final int INITIAL_ROWS = 64;

  private final String name;
  private final FileChannel file;
  private final TextTable table;
  private final VectorSchemaRoot root;
  private final int batchRows;
  private final AtomicLong rowsRead = new AtomicLong();

  TextInput(
      Source source,
      Format format,
      InputOptions options,
      int batchRows,
      BufferAllocator allocator,
      Consumer<String> notes) {
    name = source.name();
    this.batchRows = batchRows;
    file = source.open();
    try {
      table =
          format.isDelimited()
              ? TextTable.delimited(file, format.delimiter(), options.text, notes)
              : TextTable.jsonLines(file, options.text, notes);
      root = VectorSchemaRoot.create(table.schema(), allocator);
    } catch (IOException | RuntimeException failure) {
      IOUtils.closeQuietly(file);
      throw explain(name, failure);
    }
  }

  @Override
  public VectorSchemaRoot root() {
    return root;
  }

  @Override
  public DictionaryProvider dictionaries() {
    return Dictionaries.none();
  }

  @Override
  public boolean next() {
    List<FieldVector> vectors = root.getFieldVectors();
    vectors.forEach(TextInput::reallocate);
    int rows = 0;
    try {
      for (long bytes = 0; rows < batchRows && bytes < BATCH_BYTES; rows++) {
        long size = table.rows().read(vectors, rows);
        if (size == TextTable.END) {
          break;
        }
        bytes += size;
      }
      long remaining = table.rowCount() - rowsRead.addAndGet(rows);
      if (remaining < 0 || (rows == 0 && remaining > 0)) {
        throw TextException.changed();
      }
    } catch (IOException | TextException failure) {
      throw explain(name, failure);
    }
    root.setRowCount(rows);
    return rows > 0;
  }

  @Override
  public OptionalDouble progress() {
    return Batches.share(rowsRead.get(), table.rowCount());
  }

  @Override
  public void close() {
    root.close();
    IOUtils.closeQuietly(file);
  }

  /** Gives the vector new memory, full of nulls. A slice may still be using the old memory. */
  private static void reallocate(FieldVector vector) {
    if (vector instanceof DensityAwareVector nested) {
      nested.setInitialCapacity(INITIAL_ROWS, 1);
    } else {
      vector.setInitialCapacity(INITIAL_ROWS);
    }
    vector.allocateNew();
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
