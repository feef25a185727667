package io.udfdispatch.cli.table;

import io.udfdispatch.cli.table.TextTypes.Shape;
import java.nio.file.Path;
import java.util.Collections;
import java.util.EnumSet;

/** Reads comma- and tab-separated files. */
final class CsvInput {
  private static final long BUFFER_BYTES = 2L * CsvOutline.MAX_ROW_BYTES;

  /** DuckDB works on 2,048 rows at a time, and has a few copies of them under way. */
  private static final long ROWS_IN_MEMORY = 8 * 2048;

  private static final long BYTES_PER_CELL = 32;

  private CsvInput() {}

  static Batches open(DuckDb database, Path file, char usualDelimiter, int batchRows) {
    CsvOutline outline = CsvOutline.of(file, usualDelimiter);
    int columns = outline.names().size();
    // DuckDB keeps every buffer that it has read until it nears this limit.
    long rowBytes = outline.longestRowBytes() + BYTES_PER_CELL * columns;
    long memory = 6 * BUFFER_BYTES + ROWS_IN_MEMORY * rowBytes;
    database.execute("SET memory_limit = '" + memory + " bytes'");
    // The parallel reader has to guess where rows start, and can guess wrong inside quoted lines.
    String table =
        """
        read_csv(%s, auto_detect = false, header = true, delim = %s, new_line = %s, skip = %d,
          quote = '"', escape = '"', comment = '', columns = {%s}, parallel = false,
          max_line_size = %d, buffer_size = %d, compression = 'none', hive_partitioning = false)"""
            .formatted(
                database.fileLiteral(file),
                Sql.literal(String.valueOf(outline.delimiter())),
                Sql.literal(outline.lineEnding().replace("\r", "\\r").replace("\n", "\\n")),
                outline.linesBeforeHeader(),
                Sql.list(columns, column -> Sql.column(column) + ": 'VARCHAR'"),
                CsvOutline.MAX_ROW_BYTES + 1,
                BUFFER_BYTES);
    String query =
        TextTypes.typedQuery(
            database,
            table,
            outline.names(),
            Collections.nCopies(columns, EnumSet.allOf(Shape.class)));
    return database.stream(query, batchRows)
        .expecting(outline.rows())
        .atEnd(
            rows -> {
              if (rows != outline.rows()) {
                throw TableException.reading(
                    file,
                    "it held %d rows, but %d were read. Check its quotes, and that nothing writes to it."
                        .formatted(outline.rows(), rows));
              }
            });
  }
}
