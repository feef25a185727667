package io.udfdispatch.tables.text;

import static java.util.Objects.requireNonNull;

import io.udfdispatch.tables.Source;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * The columns that folders such as {@code year=2024} give to their files. They are typed as text
 * is.
 */
public final class Partitions {
  private final Map<String, Column> columns = new LinkedHashMap<>();

  public Partitions(List<Source> sources, TextOptions options, Consumer<String> listener) {
    for (Source source : sources) {
      source
          .partition()
          .keySet()
          .forEach(
              key ->
                  add(
                      columns.computeIfAbsent(
                          key, name -> new Column(name, ColumnType.ALL, options)),
                      source,
                      1));
    }
    Notes notes = new Notes();
    columns.values().forEach(column -> column.settle(notes));
    notes.sendTo(listener);
  }

  public List<Field> fields() {
    return columns.values().stream()
        .map(each -> Field.nullable(each.name, each.type().inArrow()))
        .toList();
  }

  /** Fills the vector of one of the fields with the file's value. */
  public void fill(FieldVector vector, Source source, int rows) {
    Column column = requireNonNull(columns.get(vector.getName()));
    column.bind(true);
    add(column, source, rows);
    column.moveTo(vector, rows);
  }

  private static void add(Column column, Source source, int rows) {
    String value = source.partition().get(column.name);
    if (value != null && !value.equals("__HIVE_DEFAULT_PARTITION__")) {
      char[] text = value.toCharArray();
      Place place = new Place(source, 0);
      IntStream.range(0, rows).forEach(row -> column.add(text, 0, text.length, true, place, row));
    }
  }
}
