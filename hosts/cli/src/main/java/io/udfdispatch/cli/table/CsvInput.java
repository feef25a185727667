package io.udfdispatch.cli.table;

import io.udfdispatch.cli.table.TextTypes.Shape;
import java.nio.file.Path;
import java.util.Collections;
import java.util.EnumSet;

/** Reads comma- and tab-separated files. */
final class CsvInput {
  private CsvInput() {}

  static Batches open(DuckDb database, Path file, char usualDelimiter, int batchRows) {
    CsvOutline outline = CsvOutline.of(file, usualDelimiter);
    int columns = outline.names().size();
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
                2 * CsvOutline.MAX_ROW_BYTES);
    String query =
        TextTypes.typedQuery(
            database,
            table,
            outline.names(),
            Collections.nCopies(columns, EnumSet.allOf(Shape.class)));
    return database.stream(query, batchRows)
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
