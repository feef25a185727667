package io.udfdispatch.tables.text;

import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * The first rows of a delimited file as one delimiter cuts them, and where the header is among
 * them.
 *
 * @param rows without the empty ones
 * @param gaps the indexes of the rows that follow an empty one, unless all do
 * @param header an index into the rows
 */
record CsvSample(char delimiter, List<Row> rows, List<Integer> gaps, int header) {
  private static final int ROWS = 100;
  private static final int CHARACTERS = 1 << 20;

  /** Throws only if not even one row can be read; later faults are the survey's to report. */
  static CsvSample of(Text text, char delimiter, long firstLine, TextOptions options)
      throws IOException {
    RowScanner scanner = new RowScanner(text, delimiter, !options.noQuotes);
    scanner.skipToLine(firstLine);
    List<Row> rows = new ArrayList<>();
    Set<Integer> gaps = new LinkedHashSet<>();
    try {
      for (Row row = scanner.next(); row != null; row = scanner.next()) {
        if (row.isEmpty()) {
          gaps.add(rows.size());
        } else if (!options.skippedLines.contains(row.line())) {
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
    gaps.removeAll(List.of(0, rows.size()));
    List<Integer> telling =
        rows.size() > 2 && gaps.size() == rows.size() - 1 ? List.of() : List.copyOf(gaps);
    return new CsvSample(
        delimiter, rows, telling, options.headerLine == null ? findHeader(rows, telling) : 0);
  }

  Row headerRow() {
    return rows.get(header);
  }

  List<Row> body() {
    return rows.subList(header + 1, rows.size());
  }

  /**
   * A row that could as well be the header, since a title can be as wide as the table: it follows
   * the next gap, holds only words, and stands over values. With two columns, any title with a
   * comma is that wide, so a gap straight after the first row is enough.
   */
  Optional<Row> rivalHeader(TextOptions options) {
    int index = gaps.stream().filter(gap -> gap > header).findFirst().orElse(rows.size());
    if (index + 1 >= rows.size()) {
      return Optional.empty();
    }
    Row row = rows.get(index);
    boolean isNames =
        spans(row, width()) && !holdsValues(row) && !row.repeats(headerRow().fields());
    boolean overValues =
        !OddRows.wordsOverValues(rows.subList(index, rows.size()), options).isEmpty();
    return isNames && (overValues || (index == 1 && row.size() == 2))
        ? Optional.of(row)
        : Optional.empty();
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
  private static int findHeader(List<Row> rows, List<Integer> gaps) {
    List<Integer> reaches = rows.stream().map(Row::reach).sorted().toList();
    int reach = reaches.get(reaches.size() * 3 / 4);
    int index = 0;
    while (index < rows.size() && !spans(rows.get(index), reach)) {
      index++;
    }
    if (index == 0 || index == rows.size() || holdsValues(rows.get(index))) {
      return 0;
    }
    // Values under a first row that names most columns make that row the header of a sparse table.
    boolean afterData =
        holdsValues(rows.get(index - 1)) && index > 1 && rows.get(0).reach() * 2 > reach;
    boolean overValues =
        rows.stream()
            .skip(index + 1L)
            .limit(2)
            .flatMap(row -> row.fields().stream())
            .anyMatch(Spelling::isTyped);
    return gaps.contains(index) || (overValues && !afterData) ? index : 0;
  }

  private static boolean spans(Row row, int reach) {
    return row.reach() >= reach && row.filled().size() * 2 > reach;
  }

  private static boolean holdsValues(Row row) {
    return row.fields().stream()
        .anyMatch(field -> Spelling.isTyped(field) || Spelling.isMarker(field.strip()));
  }
}
