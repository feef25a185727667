package io.udfdispatch.tables.text;

import io.udfdispatch.support.Words;
import io.udfdispatch.tables.Source;
import java.io.IOException;
import java.io.Reader;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One pass over the rows of a delimited file that are data. It gives their fields to the columns.
 */
final class CsvRows implements TextTable.Rows {
  private static final Pattern TOTAL =
      Pattern.compile("(?i)((grand |sub-?)?totals?|sum|summe|gesamt):?");

  private final RowsAhead tokens;
  private final CsvLayout layout;
  private final Column[] columns;
  private final TextOptions options;
  private final Notes notes;
  private final Set<Long> linesToSkip;
  private final boolean skipsLast;
  private final Tolerance tolerance;
  private final @Nullable LineFilter filter;
  private @Nullable Row ahead;
  private boolean hasStarted;

  CsvRows(
      CsvLayout layout, List<Column> columns, Tolerance tolerance, TextOptions options, Notes notes)
      throws IOException {
    this.layout = layout;
    this.columns = columns.toArray(Column[]::new);
    this.options = options;
    this.notes = notes;
    linesToSkip = new HashSet<>(options.skippedLines);
    skipsLast = linesToSkip.remove(TextOptions.LAST);
    linesToSkip.removeIf(line -> line < layout.firstLine());
    this.tolerance = tolerance;
    Source source = layout.header().place.source;
    Reader text = options.decode(source);
    filter =
        tolerance == Tolerance.ALL
            ? new LineFilter(text, record -> CsvTokenizer.faultOf(record, source, layout.dialect()))
            : null;
    tokens =
        new RowsAhead(
            new CsvTokenizer(
                source, filter == null ? text : filter, layout.dialect(), layout.firstLine()));
  }

  @Override
  public long read(int index) throws IOException {
    if (!hasStarted) {
      hasStarted = true;
      ahead = !options.hasHeader() || tokens.next() != null ? readData() : null;
    }
    Row row = ahead;
    ahead = row == null ? null : readData();
    if (row == null || (ahead == null && skipsLast)) {
      return END;
    }
    if (index == 0) {
      for (Column column : columns) {
        column.switchTo(layout.dialect().delimiter());
      }
    }
    if (filter != null) {
      filter.skipIfMarked(row.place);
    }
    if (row.size != layout.width() || row.size > columns.length) {
      checkWidth(row);
    }
    if (tolerance != Tolerance.NONE && !options.types.isEmpty()) {
      checkTypes(row);
    }
    if (ahead == null && !options.keepAllRows && TOTAL.matcher(row.field(0)).matches()) {
      notes.addOnce(
          "the last row, on %s, is read as data. If it holds totals, add --skip-line last.",
          row.place);
    }
    // A table of one column writes a null as "", since most readers skip an empty line.
    boolean quotesMatter = !layout.quotesAll() && columns.length > 1;
    for (int field = 0; field < columns.length; field++) {
      columns[field].add(
          row.text,
          row.start(field),
          row.start(field + 1),
          quotesMatter && row.isQuoted(field),
          row.place,
          index);
    }
    return row.length() + (long) Long.BYTES * columns.length;
  }

  private void checkTypes(Row row) {
    for (int field = 0; field < columns.length; field++) {
      if (!columns[field].takes(row, field)) {
        throw new BadLine.Skipped(
            row.place,
            "has a value that does not fit the --type of " + Notes.quote(columns[field].name),
            row.written(layout.dialect().delimiter()));
      }
    }
  }

  private void checkWidth(Row row) {
    if (row.usedWidth() == 0 || (row.size == layout.width() && row.usedWidth() <= columns.length)) {
      return;
    } else if (tolerance != Tolerance.NONE) {
      throw new BadLine.Skipped(
          row.place,
          "has %s, where %d are due".formatted(Words.count(row.size, "field"), layout.width()),
          row.written(layout.dialect().delimiter()));
    }
    throw row.size == columns.length
        ? row.place.badLine(
            "has %d fields, but the first row of data has %d. End all rows with a delimiter, or none.",
            row.size, layout.width())
        : row.place.badLine(
            "has %s, but line %d has %d. Quote values that hold the delimiter, or add --skip-line %s or --rejects FILE. For a title above the header, or another delimiter, see --header-row and --delimiter.",
            Words.count(row.size, "field"),
            layout.firstLine(),
            columns.length,
            ahead != null ? row.place.line : "last");
  }

  private @Nullable Row readData() throws IOException {
    for (Row row = tokens.next(); row != null; row = tokens.next()) {
      boolean isEmpty =
          row.usedWidth() == 0 && (row.quotedFields == 0 || (layout.quotesAll() && row.size > 1));
      if ((!linesToSkip.isEmpty() && linesToSkip.remove(row.place.line))
          || (isEmpty && row.size <= 1 && columns.length > 1)) {
        continue;
      }
      if (options.keepAllRows
          || !(isEmpty || (options.hasHeader() && row.repeats(layout.header())))) {
        return row;
      }
      notes.addOnce(
          (isEmpty ? "empty rows" : "rows that repeat the header")
              + " are skipped, as on %s. --keep-all-rows reads them as data.",
          row.place);
    }
    if (!linesToSkip.isEmpty()) {
      throw layout
          .header()
          .place
          .refusal("--skip-line names line %d, where no row starts.", Collections.min(linesToSkip));
    }
    return null;
  }

  @Override
  public void close() throws IOException {
    tokens.close();
  }
}
