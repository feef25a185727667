package io.udfdispatch.tables.text;

import static java.util.Objects.requireNonNull;

import io.udfdispatch.tables.Source;
import io.udfdispatch.tables.TableException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** The columns of delimited files. A name that several files have is one column. */
final class CsvTable implements TextTable {
  /** A header may have a name more than once. */
  private record Key(String name, int occurrence) {}

  private final Map<Key, Column> columns = new LinkedHashMap<>();
  private final Map<Source, CsvLayout> layouts = new LinkedHashMap<>();
  private final Set<Column> unnamed = new HashSet<>();
  private final boolean backslashes;
  private final Tolerance tolerance;
  private final TextOptions options;
  private final Notes notes;
  private List<Column> bound = List.of();

  CsvTable(boolean backslashes, Tolerance tolerance, TextOptions options, Notes notes) {
    this.tolerance = tolerance;
    this.backslashes = backslashes;
    this.options = options;
    this.notes = notes;
  }

  @Override
  public Optional<Rows> open(Source source) throws IOException {
    boolean isNew = !layouts.containsKey(source);
    CsvLayout layout =
        isNew
            ? CsvLayout.of(source, backslashes, options, notes).orElse(null)
            : layouts.get(source);
    if (layout == null) {
      return Optional.empty();
    }
    List<String> before = columns.keySet().stream().map(Key::name).toList();
    List<Column> own = new ArrayList<>();
    Map<String, Integer> counts = new HashMap<>();
    for (String given : layout.header().fields()) {
      boolean isNamed = options.hasHeader() && !given.isEmpty();
      String name = isNamed ? given : "column" + (own.size() + 1);
      own.add(
          columns.computeIfAbsent(
              new Key(name, counts.merge(name, 1, Integer::sum)),
              key -> new Column(name, ColumnType.ALL, options)));
      if (!isNamed && options.hasHeader()) {
        unnamed.add(own.get(own.size() - 1));
      }
    }
    if (isNew && !layouts.isEmpty()) {
      source
          .compareNames(before, own.stream().map(column -> column.name).toList())
          .ifPresent(note -> notes.addOnce("%s", note));
    }
    layouts.put(source, layout);
    return Optional.of(new CsvRows(layout, own, tolerance, options, notes));
  }

  /** A delimiter at the end of each line makes a column with neither name nor values. */
  @Override
  public List<Column> columns() {
    List<Column> all = new ArrayList<>(columns.values());
    while (all.size() > 1
        && unnamed.contains(all.get(all.size() - 1))
        && all.get(all.size() - 1).isEmpty()) {
      all.remove(all.size() - 1);
    }
    return all;
  }

  @Override
  public List<Field> fields() {
    return columns().stream()
        .map(each -> Field.nullable(each.name, each.type().inArrow()))
        .toList();
  }

  @Override
  public void bind(@Nullable List<FieldVector> vectors) {
    bound = columns();
    bound.forEach(column -> column.bind(vectors != null));
  }

  @Override
  public void fill(List<FieldVector> vectors, int rows) {
    for (int index = 0; index < vectors.size(); index++) {
      bound.get(index).moveTo(vectors.get(index), rows);
    }
  }

  @Override
  public void settle() {
    Set<Character> delimiters = new HashSet<>();
    layouts.values().forEach(layout -> delimiters.add(layout.dialect().delimiter()));
    columns().forEach(column -> column.settle(delimiters, notes));
    if (delimiters.size() > 1) {
      delimiters.forEach(this::settleAlone);
    }
  }

  /**
   * Files with another delimiter come from another program or country. So they have no say in what
   * 1.250 or 03/04/2024 means in the files with this one, which are read again by themselves.
   */
  private void settleAlone(char delimiter) {
    CsvTable alone = new CsvTable(backslashes, tolerance, options, new Notes());
    layouts.forEach(
        (source, layout) -> {
          if (layout.dialect().delimiter() == delimiter) {
            alone.layouts.put(source, layout);
            alone.lookAtAllRows(source);
          }
        });
    alone.columns.forEach(
        (key, column) -> {
          if (requireNonNull(columns.get(key)).type() != ColumnType.TEXT) {
            column.settle(Set.of(delimiter), alone.notes);
          }
        });
  }

  private void lookAtAllRows(Source source) {
    try (Rows rows = open(source).orElseThrow()) {
      for (boolean hasMore = true; hasMore; ) {
        try {
          hasMore = rows.read(0) != Rows.END;
        } catch (BadLine.Skipped line) {
          // The first pass has recorded it.
        }
      }
    } catch (IOException | UncheckedIOException failure) {
      throw TableException.reading(source, failure);
    }
  }
}
