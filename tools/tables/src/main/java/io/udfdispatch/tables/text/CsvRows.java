package io.udfdispatch.tables.text;

import java.io.IOException;
import java.util.Collections;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One pass over the rows of a delimited file that are data, each as wide as the table. */
final class CsvRows {
  private final RowScanner scanner;
  private final CsvLayout layout;
  private final TextOptions options;
  private final Set<Long> linesToSkip;
  private final boolean skipsLast;
  private @Nullable Row ahead;
  private long emptyRows;

  /** The first line that repeats the header, as where files were joined, or 0. */
  private long repeatedHeader;

  CsvRows(TextFile text, CsvLayout layout, TextOptions options) throws IOException {
    this.layout = layout;
    this.options = options;
    linesToSkip = new HashSet<>(options.skippedLines);
    skipsLast = linesToSkip.remove(TextOptions.LAST);
    linesToSkip.removeIf(line -> line < layout.firstLine());
    scanner = new RowScanner(text, layout.delimiter(), !options.noQuotes);
    scanner.skipToLine(layout.firstLine());
    if (layout.spaced()) {
      scanner.expectSpaces();
    }
    if (layout.hasHeader()) {
      scanner.next();
    }
    ahead = read();
  }

  /** The next row, or null at the end. */
  @Nullable Row next() throws IOException {
    Row row = ahead;
    if (row == null) {
      return null;
    }
    ahead = read();
    if (ahead == null && skipsLast) {
      return null;
    }
    boolean fits = row.size() == layout.width() && row.usedWidth() <= layout.names().size();
    if (!fits && row.size() == layout.names().size() && !row.isEmpty()) {
      throw TextException.at(
          row.line(),
          "has %d fields, but the first row of data has %d. End all rows with a delimiter, or none."
              .formatted(row.size(), layout.width()));
    }
    if (!fits && !row.isEmpty()) {
      throw TextException.at(
          row.line(),
          ("has %d %s, but line %d has %d. Quote values that hold the delimiter,"
                  + " or add --skip-line %s. For a title above the header, or another delimiter, see --header-row and --delimiter.")
              .formatted(
                  row.size(),
                  row.size() == 1 ? "field" : "fields",
                  layout.firstLine(),
                  layout.names().size(),
                  ahead == null ? "last" : row.line()));
    }
    return row;
  }

  /** Tells the user which rows were left out. Call it after the last row. */
  void noteSkippedRows(Notes notes) {
    if (repeatedHeader > 0) {
      notes.add(
          "rows that repeat the header are skipped, as on line %d. --keep-all-rows reads them as data."
              .formatted(repeatedHeader));
    }
    if (emptyRows > 0) {
      notes.add(
          "%d empty %s skipped. --keep-all-rows reads such rows as nulls."
              .formatted(emptyRows, emptyRows == 1 ? "row is" : "rows are"));
    }
  }

  private @Nullable Row read() throws IOException {
    for (Row row = scanner.next(); row != null; row = scanner.next()) {
      if (!linesToSkip.isEmpty() && linesToSkip.remove(row.line())) {
        continue;
      }
      if (!options.keepAllRows && row.repeats(layout.names())) {
        repeatedHeader = repeatedHeader == 0 ? row.line() : repeatedHeader;
        continue;
      }
      // A lone "" is how a table of one column writes a null.
      if (!row.isEmpty() || (layout.width() == 1 && row.quoted())) {
        return row;
      }
      if (row.size() > 1 || layout.width() == 1) {
        if (options.keepAllRows) {
          return row;
        }
        emptyRows++;
      }
    }
    if (!linesToSkip.isEmpty()) {
      throw new TextException(
          "--skip-line names line " + Collections.min(linesToSkip) + ", where no row starts.");
    }
    return null;
  }
}
