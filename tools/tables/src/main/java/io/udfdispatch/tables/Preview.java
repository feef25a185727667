package io.udfdispatch.tables;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.udfdispatch.support.text.Text;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The first rows of a table, in aligned columns. The rest is read, and not shown. */
final class Preview implements Output {
  private static final int ROWS = 20;
  private static final int WIDEST_CELL = 32;
  private static final String GAP = "  ";
  private static final Pattern NUMBER = Pattern.compile("(-?\\d[\\d.e+-]*)?");

  private final Converter converter;
  private final Consumer<String> terminal;
  private final int width;
  private final List<List<String>> rows = new ArrayList<>();
  private long hiddenRows;

  Preview(Converter converter, Consumer<String> terminal, int width) {
    this.converter = converter;
    this.terminal = terminal;
    this.width = width;
  }

  @Override
  public boolean write(Batches table) {
    List<String> names = Converter.names(table).stream().map(Preview::fit).toList();
    try {
      converter.toText(table, this::add);
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
    List<List<String>> columns = new ArrayList<>();
    for (int used = 0; columns.size() < names.size(); ) {
      List<String> column = layOut(names.get(columns.size()), columns.size());
      used += Text.width(column.get(0)) + GAP.length();
      if (used - GAP.length() > width && !columns.isEmpty()) {
        break;
      }
      columns.add(column);
    }
    for (int line = 0; !columns.isEmpty() && line < columns.get(0).size(); line++) {
      int index = line;
      terminal.accept(
          String.join(GAP, columns.stream().map(cells -> cells.get(index)).toList())
              .stripTrailing());
    }
    List<String> hidden = new ArrayList<>();
    if (hiddenRows > 0) {
      hidden.add(String.format(Locale.ROOT, "%,d more rows", hiddenRows));
    }
    if (columns.size() < names.size()) {
      hidden.add("the columns " + String.join(", ", names.subList(columns.size(), names.size())));
    }
    if (!hidden.isEmpty()) {
      terminal.accept("Not shown: " + String.join(", and ", hidden) + ". Use --output to get all.");
    }
    return true;
  }

  private void add(byte[] @Nullable [] cells) {
    if (rows.size() == ROWS) {
      hiddenRows++;
      return;
    }
    rows.add(
        Arrays.stream(cells)
            .map(cell -> cell == null ? "" : fit(new String(cell, UTF_8)))
            .toList());
  }

  /** The name, a rule and the values, padded to one width. */
  private List<String> layOut(String name, int column) {
    List<String> cells = new ArrayList<>(rows.stream().map(row -> row.get(column)).toList());
    boolean numbers = cells.stream().allMatch(NUMBER.asMatchPredicate());
    cells.add(0, name);
    int widest = cells.stream().mapToInt(Text::width).max().orElse(0);
    cells.add(1, "─".repeat(widest));
    cells.replaceAll(
        cell -> {
          String padding = " ".repeat(widest - Text.width(cell));
          return numbers ? padding + cell : cell + padding;
        });
    return cells;
  }

  private static String fit(String value) {
    String text = Text.blanked(value);
    return text.codePointCount(0, text.length()) <= WIDEST_CELL
        ? text
        : text.substring(0, text.offsetByCodePoints(0, WIDEST_CELL - 1)) + "…";
  }
}
