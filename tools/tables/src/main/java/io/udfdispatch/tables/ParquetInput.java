package io.udfdispatch.tables;

import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Schema;

/** Reads Parquet files. */
final class ParquetInput {
  private static final String ZONED_NANOSECONDS =
      "logical_type LIKE '%isAdjustedToUTC=1%NanoSeconds%'";

  private ParquetInput() {}

  static Batches open(
      DuckDb database,
      InputOptions options,
      int batchRows,
      BufferAllocator allocator,
      Consumer<String> notes) {
    Path file = options.file();
    String source = database.fileLiteral(file);
    // DuckDB would read these as doubles.
    Optional<String> tooWide = firstColumn(database, source, "precision > 38");
    if (tooWide.isPresent()) {
      throw TableException.reading(
          file,
          "the column '%s' is a decimal of more than 38 digits. Use an Arrow file."
              .formatted(tooWide.get()));
    }
    // DuckDB cuts these as it reads, so whether any digits are lost cannot be seen.
    if (!options.cutNanoseconds) {
      Optional<String> zoned = firstColumn(database, source, ZONED_NANOSECONDS);
      if (zoned.isPresent()) {
        throw TableException.reading(
            file,
            "the column '%s' has zoned times in nanoseconds, of which only microseconds can be read. Add --cut-nanoseconds if that is enough, or use an Arrow file."
                .formatted(zoned.get()));
      }
      // Spark writes these by default, and never with more than microseconds.
      firstColumn(database, source, "type = 'INT96'")
          .ifPresent(
              name ->
                  notes.accept(
                      "the column '%s' is an INT96 timestamp, of which only microseconds are read."
                          .formatted(name)));
    }
    String rows =
        database.rows("SELECT num_rows FROM parquet_file_metadata(" + source + ")").get(0).get(0);
    ParquetLabels labels = ParquetLabels.of(database, source);
    Batches table =
        database.stream("FROM read_parquet(" + source + ", hive_partitioning = false)", batchRows)
            .expecting(Long.parseLong(rows))
            .rewording(
                failure ->
                    new TableException(
                        failure.getMessage()
                            + "\nThe file looks damaged. Write or copy it again."));
    Schema schema = labels.restore(table.root().getSchema());
    labels
        .madeUpName(schema.getFields())
        .ifPresent(
            name ->
                notes.accept(
                    "a column is renamed to '%s', as its name is empty or, but for case, another's."
                        .formatted(name)));
    return new RelabelledBatches(table, schema, allocator);
  }

  private static Optional<String> firstColumn(DuckDb database, String source, String condition) {
    return database
        .rows("SELECT name FROM parquet_schema(" + source + ") WHERE " + condition)
        .stream()
        .map(row -> row.get(0))
        .findFirst();
  }
}
