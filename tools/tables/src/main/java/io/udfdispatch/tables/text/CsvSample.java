package io.udfdispatch.tables.text;

import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * The first rows of a delimited file, split at one delimiter, and the place of the header.
 *
 * @param rows without the empty ones
 * @param gaps the indexes of the rows that follow an empty one, unless all do
 * @param header an index into the rows
 */
record CsvSample(char delimiter, List<Row> rows, List<Integer> gaps, int header) {
  private static final int ROWS = 100;
  private static final int CHARACTERS = 1 << 20;

  /** Throws only if not even one row can be read; the first pass reports later faults. */
  static CsvSample of(TextFile text, char delimiter, long firstLine, TextOptions options)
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
    List<Integer> significantGaps =
        rows.size() > 2 && gaps.size() == rows.size() - 1 ? List.of() : List.copyOf(gaps);
    return new CsvSample(
        delimiter,
        rows,
        significantGaps,
        options.headerLine == null ? findHeader(rows, significantGaps) : 0);
  }

  Row headerRow() {
    return rows.get(header);
  }

  List<Row> body() {
    return rows.subList(header + 1, rows.size());
  }

  /**
   * Finds a later row that may be the real header, since a title can be as wide as the table. Such
   * a row follows the next gap, holds only words, and has typed values below it. With two columns,
   * any title with a comma is that wide, so a gap straight after the first row is enough.
   */
  Optional<Row> otherPossibleHeader(TextOptions options) {
    int index = gaps.stream().filter(gap -> gap > header).findFirst().orElse(rows.size());
    if (index + 1 >= rows.size()) {
      return Optional.empty();
    }
    Row row = rows.get(index);
    boolean isNames =
        spans(row, width()) && !holdsValues(row) && !row.repeats(headerRow().fields());
    boolean overValues =
        !NonDataRows.wordsOverValues(rows.subList(index, rows.size()), options).isEmpty();
    return isNames && (overValues || (index == 1 && row.size() == 2))
        ? Optional.of(row)
        : Optional.empty();
  }

  /**
   * The number of fields in a row of data. It differs from the header's if only the header, or only
   * the data, ends in a delimiter. All rows must have it, so that an unquoted delimiter is noticed.
   */
  int width() {
    Row names = headerRow();
    return body().stream()
        .findFirst()
        .map(Row::size)
        .filter(size -> size >= names.usedWidth())
        .filter(size -> body().stream().allMatch(row -> row.usedWidth() <= names.size()))
        .filter(
            size -> body().stream().filter(row -> row.size() == size).count() * 2 > body().size())
        .orElse(names.size());
  }

  /** The number of rows of the expected width, or 0 if the header lacks the delimiter. */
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
    List<Integer> usedWidths = rows.stream().map(Row::usedWidth).sorted().toList();
    int usedWidth = usedWidths.get(usedWidths.size() * 3 / 4);
    int index = 0;
    while (index < rows.size() && !spans(rows.get(index), usedWidth)) {
      index++;
    }
    if (index == 0 || index == rows.size() || holdsValues(rows.get(index))) {
      return 0;
    }
    // If the first row names most columns and values follow it, it heads a sparse table.
    boolean afterData =
        holdsValues(rows.get(index - 1)) && index > 1 && rows.get(0).usedWidth() * 2 > usedWidth;
    boolean overValues =
        rows.stream()
            .skip(index + 1L)
            .limit(2)
            .flatMap(row -> row.fields().stream())
            .anyMatch(Spelling::isTyped);
    return gaps.contains(index) || (overValues && !afterData) ? index : 0;
  }

  private static boolean spans(Row row, int usedWidth) {
    return row.usedWidth() >= usedWidth && row.filled().size() * 2 > usedWidth;
  }

  private static boolean holdsValues(Row row) {
    return row.fields().stream()
        .anyMatch(field -> Spelling.isTyped(field) || Spelling.isNullWord(field.strip()));
  }
}
