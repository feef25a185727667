package io.udfdispatch.cli.table;

import java.nio.file.Path;
import java.util.List;

/** Reads Parquet files. */
final class ParquetInput {
  private ParquetInput() {}

  static Batches open(DuckDb database, Path file, int batchRows) {
    String source = database.fileLiteral(file);
    // DuckDB would read these as doubles.
    List<List<String>> tooWide =
        database.rows("SELECT name FROM parquet_schema(" + source + ") WHERE precision > 38");
    if (!tooWide.isEmpty()) {
      throw TableException.reading(
          file,
          "the column '%s' is a decimal of more than 38 digits. Use an Arrow file."
              .formatted(tooWide.get(0).get(0)));
    }
    String rows =
        database.rows("SELECT num_rows FROM parquet_file_metadata(" + source + ")").get(0).get(0);
    return database.stream(
            "FROM read_parquet(" + source + ", hive_partitioning = false)", batchRows)
        .expecting(Long.parseLong(rows))
        .rewording(
            failure ->
                new TableException(
                    failure.getMessage() + "\nThe file looks damaged. Write or copy it again."));
  }
}
