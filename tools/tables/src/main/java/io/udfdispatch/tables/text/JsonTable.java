package io.udfdispatch.tables.text;

import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.types.pojo.Schema;

/** A file of one JSON object a line. Every line has a say in the columns and their types. */
final class JsonTable implements TextTable {
  private final Map<String, JsonPlace> columns = new LinkedHashMap<>();
  private final JsonLines lines;
  private long rowCount;
  private int places;

  JsonTable(Text text, TextOptions options, Notes notes) throws IOException {
    JsonLines all = new JsonLines(text);
    for (var object = all.next(); object != null; object = all.next()) {
      object.forEach(
          (key, value) ->
              columns
                  .computeIfAbsent(
                      key,
                      name ->
                          new JsonPlace(name, Column.ofStrings(name, options), this::countPlace))
                  .observe(value, all.line()));
      rowCount++;
    }
    if (columns.isEmpty()) {
      throw new TextException("it has no keys, so its columns are unknown.");
    }
    options.checkTypesAreAmong(columns.keySet());
    List<Column> leaves = new ArrayList<>();
    columns.values().forEach(column -> column.collect(leaves, notes));
    new Conventions(leaves, ',', options, notes).settle();
    lines = new JsonLines(text);
  }

  private void countPlace() {
    if (++places > RowScanner.MAX_COLUMNS) {
      throw new TextException(
          "it has more than 10,000 different keys. If an object's keys are data, keep it whole with --type COLUMN=text.");
    }
  }

  @Override
  public Schema schema() {
    return new Schema(JsonPlace.fields(columns));
  }

  @Override
  public long rowCount() {
    return rowCount;
  }

  @Override
  public long readRow(List<FieldVector> vectors, int index) throws IOException {
    var object = lines.next();
    if (object == null) {
      throw TextException.changed();
    }
    return JsonPlace.writeMembers(columns, object, vectors, index);
  }

  @Override
  public void checkEnded() throws IOException {
    if (lines.next() != null) {
      throw TextException.changed();
    }
  }
}
