package io.udfdispatch.cli.table.text;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * The first rows of a delimited file as one delimiter cuts them, and where the header is among
 * them.
 *
 * @param rows without the empty ones
 * @param header an index into the rows
 */
record CsvSample(char delimiter, List<Row> rows, int header) {
  private static final int ROWS = 100;
  private static final int CHARACTERS = 1 << 20;

  /** Throws only if not even one row can be read; later faults are the survey's to report. */
  static CsvSample of(Text text, char delimiter, long firstLine, TextOptions options)
      throws IOException {
    RowScanner scanner = new RowScanner(text, delimiter, !options.noQuotes);
    scanner.skipToLine(firstLine);
    List<Row> rows = new ArrayList<>();
    try {
      for (Row row = scanner.next(); row != null; row = scanner.next()) {
        if (!row.isEmpty() && !options.skippedLines.contains(row.line())) {
          rows.add(row);
        }
        if (rows.size() == ROWS || (rows.size() > 2 && scanner.offset() > CHARACTERS)) {
          break;
        }
      }
    } catch (TextException fault) {
      if (rows.isEmpty()) {
        throw fault;
      }
    }
    if (rows.isEmpty()) {
      throw new TextException(
          firstLine > 1
              ? "it has nothing from line " + firstLine + " on."
              : "it is empty. Its first line must name the columns.");
    }
    return new CsvSample(delimiter, rows, options.headerLine == null ? findHeader(rows) : 0);
  }

  Row headerRow() {
    return rows.get(header);
  }

  List<Row> body() {
    return rows.subList(header + 1, rows.size());
  }

  /**
   * The number of fields in a row of data. It differs from the header's where only one of them ends
   * in a delimiter. It is one number for all rows, or an unquoted delimiter could go unnoticed.
   */
  int width() {
    Row names = headerRow();
    return body().stream()
        .findFirst()
        .map(Row::size)
        .filter(size -> size >= names.reach())
        .filter(size -> body().stream().allMatch(row -> row.reach() <= names.size()))
        .filter(
            size -> body().stream().filter(row -> row.size() == size).count() * 2 > body().size())
        .orElse(names.size());
  }

  /** How well the delimiter explains the rows: 0 if the header lacks it. */
  int fit() {
    int width = width();
    return headerRow().size() == 1
        ? 0
        : 1 + (int) body().stream().filter(row -> row.size() == width).count();
  }

  /**
   * The first row, unless it is too sparse to name the columns and a later one is plainly the
   * header: it spans the table, holds only words, and follows a gap or stands over typed values.
   */
  private static int findHeader(List<Row> rows) {
    List<Integer> reaches = rows.stream().map(Row::reach).sorted().toList();
    int reach = reaches.get(reaches.size() * 3 / 4);
    int index = 0;
    while (index < rows.size() && !spans(rows.get(index), reach)) {
      index++;
    }
    if (index == 0 || index == rows.size() || holdsValues(rows.get(index))) {
      return 0;
    }
    boolean afterGap = rows.get(index).line() > rows.get(index - 1).line() + 1;
    // Values under a first row that names most columns make that row the header of a sparse table.
    boolean afterData =
        holdsValues(rows.get(index - 1)) && index > 1 && rows.get(0).reach() * 2 > reach;
    boolean overValues = rows.stream().skip(index + 1L).limit(2).anyMatch(CsvSample::holdsValues);
    return afterGap || (overValues && !afterData) ? index : 0;
  }

  private static boolean spans(Row row, int reach) {
    return row.reach() >= reach && row.filled().size() * 2 > reach;
  }

  private static boolean holdsValues(Row row) {
    return row.fields().stream()
        .anyMatch(field -> Spelling.isTyped(field) || Spelling.isMarker(field.strip()));
  }
}
