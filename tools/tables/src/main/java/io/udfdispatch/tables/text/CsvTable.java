package io.udfdispatch.tables.text;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.types.pojo.Schema;

/** A comma-, tab- or otherwise separated file. */
final class CsvTable implements TextTable {
  private static final int MOST_FOOTERS = 20;

  private final List<Column> columns = new ArrayList<>();
  private final CsvRows rows;
  private long rowCount;

  CsvTable(Text text, char usualDelimiter, TextOptions options, Notes notes) throws IOException {
    CsvLayout layout = CsvLayout.of(text, usualDelimiter, options, notes);
    for (String name : layout.names()) {
      columns.add(
          Column.ofFields(name.isEmpty() ? "column" + (columns.size() + 1) : name, options));
    }
    options.checkTypesAreAmong(columns.stream().map(Column::name).toList());
    survey(new CsvRows(text, layout, options), options, notes);
    // A delimiter at the end of each line makes a column with neither name nor values.
    for (int last = columns.size() - 1;
        layout.hasHeader() && layout.names().get(last).isEmpty() && columns.get(last).isEmpty();
        last--) {
      columns.remove(last);
    }
    new Conventions(columns, layout.delimiter(), options, notes).settle();
    rows = new CsvRows(text, layout, options);
  }

  private void survey(CsvRows all, TextOptions options, Notes notes) throws IOException {
    List<Row> end = new ArrayList<>();
    for (Row row = all.next(); row != null; row = all.next()) {
      for (int column = 0; column < columns.size(); column++) {
        columns.get(column).observe(row.field(column), row.line());
      }
      if (row.reach() > 1) {
        end.clear();
      }
      if (rowCount > 0 && end.size() < MOST_FOOTERS) {
        end.add(row);
      }
      rowCount++;
    }
    if (!options.keepAllRows) {
      OddRows.refuseFooters(
          end, end.size() < MOST_FOOTERS && !options.skippedLines.contains(TextOptions.LAST));
    }
    if (all.repeatedHeader() > 0) {
      notes.add(
          "rows that repeat the header are skipped, as on line %d. --keep-all-rows reads them as data."
              .formatted(all.repeatedHeader()));
    }
    if (all.emptyRows() > 0) {
      notes.add(
          "%d empty %s skipped. --keep-all-rows reads such rows as nulls."
              .formatted(all.emptyRows(), all.emptyRows() == 1 ? "row is" : "rows are"));
    }
  }

  @Override
  public Schema schema() {
    return new Schema(columns.stream().map(column -> column.type().field(column.name())).toList());
  }

  @Override
  public long rowCount() {
    return rowCount;
  }

  @Override
  public long readRow(List<FieldVector> vectors, int index) throws IOException {
    Row row = rows.next();
    if (row == null) {
      throw TextException.changed();
    }
    long bytes = 0;
    for (int column = 0; column < columns.size(); column++) {
      String field = row.field(column);
      columns.get(column).write(field, vectors.get(column), index);
      bytes += Long.BYTES + field.length();
    }
    return bytes;
  }

  @Override
  public void checkEnded() throws IOException {
    if (rows.next() != null) {
      throw TextException.changed();
    }
  }
}
