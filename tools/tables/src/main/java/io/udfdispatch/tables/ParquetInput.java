package io.udfdispatch.tables;

import java.io.Closeable;
import java.nio.file.Path;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.util.AutoCloseables;
import org.apache.arrow.vector.VectorLoader;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.commons.io.IOUtils;

/** Reads a Parquet file through DuckDB, and restores what DuckDB loses of its schema. */
final class ParquetInput implements Batches {
  private static final String ZONED_NANOSECONDS =
      "logical_type LIKE '%isAdjustedToUTC=1%NanoSeconds%'";

  private final DuckDb database;
  private final String source;
  private final long rowCount;
  private final ArrowReader reader;
  private final VectorSchemaRoot unrestored;
  private final VectorSchemaRoot root;
  private final AtomicLong rowsRead = new AtomicLong();

  ParquetInput(
      DuckDb database,
      InputOptions options,
      int batchRows,
      BufferAllocator allocator,
      Consumer<String> notes) {
    this.database = database;
    source = database.fileLiteral(options.file());
    checkPrecision(options.file(), options.cutNanoseconds, notes);
    String countQuery = "SELECT num_rows FROM parquet_file_metadata(" + source + ")";
    rowCount = Long.parseLong(database.strings(countQuery).get(0));
    ParquetSchema stored = ParquetSchema.of(database, source);
    reader =
        database.stream("FROM read_parquet(" + source + ", hive_partitioning = false)", batchRows);
    try {
      unrestored = database.call(reader::getVectorSchemaRoot);
    } catch (TableException failure) {
      AutoCloseables.close(failure, reader);
      throw failure;
    }
    root = VectorSchemaRoot.create(stored.restore(unrestored.getSchema()), allocator);
    stored
        .generatedName(root.getSchema().getFields())
        .map(
            "a column is renamed to '%s', as its name is empty or, but for case, another's."
                ::formatted)
        .ifPresent(notes);
  }

  private void checkPrecision(Path file, boolean cutNanoseconds, Consumer<String> notes) {
    // DuckDB would read these as doubles.
    Optional<String> tooWide = firstColumn("precision > 38");
    if (tooWide.isPresent()) {
      throw TableException.reading(
          file,
          "the column '%s' is a decimal of more than 38 digits. Use an Arrow file."
              .formatted(tooWide.get()));
    }
    if (cutNanoseconds) {
      return;
    }
    // DuckDB cuts these as it reads, so we cannot see whether any digits are lost.
    Optional<String> zoned = firstColumn(ZONED_NANOSECONDS);
    if (zoned.isPresent()) {
      throw TableException.reading(
          file,
          "the column '%s' has zoned times in nanoseconds, of which only microseconds can be read. Add --cut-nanoseconds if that is enough, or use an Arrow file."
              .formatted(zoned.get()));
    }
    // Spark writes these by default, and never with more than microseconds.
    firstColumn("type = 'INT96'")
        .map(
            "the column '%s' is an INT96 timestamp, of which only microseconds are read."
                ::formatted)
        .ifPresent(notes);
  }

  private Optional<String> firstColumn(String condition) {
    String query = "SELECT name FROM parquet_schema(" + source + ") WHERE " + condition;
    return database.strings(query).stream().findFirst();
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
      if (!database.call(reader::loadNextBatch)) {
        return false;
      }
    } catch (TableException failure) {
      throw new TableException(
          failure.getMessage() + "\nThe file looks damaged. Write or copy it again.");
    }
    // Both schemas have the same layout, so the buffers are shared and not copied.
    try (ArrowRecordBatch batch = new VectorUnloader(unrestored).getRecordBatch()) {
      new VectorLoader(root).load(batch);
    }
    rowsRead.addAndGet(root.getRowCount());
    return true;
  }

  @Override
  public OptionalDouble progress() {
    return Batches.share(rowsRead.get(), rowCount);
  }

  @Override
  public void close() {
    root.close();
    IOUtils.closeQuietly((Closeable) reader::close);
  }
}
