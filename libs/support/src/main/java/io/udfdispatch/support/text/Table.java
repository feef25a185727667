package io.udfdispatch.support.text;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Rows of safe, bounded text under headings. Not thread-safe. */
public final class Table {
  private static final int LONGEST_CELL = 200;

  /** One heading. Amounts are set to the right. */
  public record Column(String title, boolean isAmount) {}

  private final List<Column> columns;
  private final List<List<String>> rows = new ArrayList<>();

  public Table(Column... columns) {
    this.columns = List.of(columns);
  }

  public static Column words(String title) {
    return new Column(title, false);
  }

  public static Column amount(String title) {
    return new Column(title, true);
  }

  public void add(Object... cells) {
    if (cells.length != columns.size()) {
      throw new IllegalArgumentException(cells.length + " cells do not fit " + columns);
    }
    rows.add(Stream.of(cells).map(cell -> Text.start(cell.toString(), LONGEST_CELL)).toList());
  }

  public List<Column> columns() {
    return columns;
  }

  public List<List<String>> rows() {
    return Collections.unmodifiableList(rows);
  }

  public boolean isEmpty() {
    return rows.isEmpty();
  }

  /** Aligned for a terminal, or that sentence if there are no rows. */
  public String renderOr(String whenEmpty) {
    return isEmpty() ? whenEmpty : render();
  }

  /** Aligned for a terminal. */
  public String render() {
    List<List<String>> all = new ArrayList<>(rows);
    all.add(0, columns.stream().map(column -> column.title().toUpperCase(Locale.ROOT)).toList());
    int[] widths =
        IntStream.range(0, columns.size())
            .map(index -> all.stream().mapToInt(row -> Text.width(row.get(index))).max().orElse(0))
            .toArray();
    return all.stream().map(row -> render(row, widths)).collect(joining("\n"));
  }

  private String render(List<String> row, int[] widths) {
    StringBuilder line = new StringBuilder();
    for (int index = 0; index < widths.length; index++) {
      String cell = row.get(index);
      String padding = " ".repeat(widths[index] - Text.width(cell));
      line.append(columns.get(index).isAmount() ? padding + cell : cell + padding).append("  ");
    }
    return line.toString().stripTrailing();
  }
}
