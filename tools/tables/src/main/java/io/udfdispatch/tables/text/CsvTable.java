package io.udfdispatch.tables.text;

import io.udfdispatch.tables.Source;
import java.io.IOException;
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
    columns().forEach(column -> column.settle(notes));
  }
}
