package io.udfdispatch.support.text;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Safe, bounded text under headings: a row for each item. Not thread-safe. */
public final class Table<T> {
  private static final int LONGEST_CELL = 500;

  /** One heading. Amounts are aligned to the right. */
  public record Column(String title, boolean isAmount) {}

  private final List<T> items;
  private final List<Column> columns = new ArrayList<>();
  private final List<Function<T, Object>> cells = new ArrayList<>();

  public Table(List<T> items) {
    this.items = items;
  }

  /** Adds a column of text. */
  public Table<T> words(String title, Function<T, Object> cell) {
    return add(new Column(title, false), cell);
  }

  /** Adds a column of numbers. */
  public Table<T> amount(String title, Function<T, Object> cell) {
    return add(new Column(title, true), cell);
  }

  private Table<T> add(Column column, Function<T, Object> cell) {
    columns.add(column);
    cells.add(cell);
    return this;
  }

  public List<Column> columns() {
    return List.copyOf(columns);
  }

  public List<List<String>> rows() {
    return items.stream().map(this::row).toList();
  }

  private List<String> row(T item) {
    return cells.stream()
        .map(cell -> Text.start(cell.apply(item).toString(), LONGEST_CELL))
        .toList();
  }

  public boolean isEmpty() {
    return items.isEmpty();
  }

  /** Aligned for a terminal, or that sentence if there are no rows. */
  public String renderOr(String whenEmpty) {
    return isEmpty() ? whenEmpty : render();
  }

  /** Aligned for a terminal. */
  public String render() {
    List<List<String>> all = new ArrayList<>(rows());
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
