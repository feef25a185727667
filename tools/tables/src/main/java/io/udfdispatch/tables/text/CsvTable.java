package io.udfdispatch.tables.text;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.types.pojo.Schema;

/** Reads the columns of a file whose fields are separated by commas, tabs or another delimiter. */
record CsvTable(List<Column> columns, CsvRows rows) implements TextTable.RowReader {
  private static final int MOST_FOOTERS = 20;

  static TextTable scan(TextFile text, char usualDelimiter, TextOptions options, Notes notes)
      throws IOException {
    CsvLayout layout = CsvLayout.of(text, usualDelimiter, options, notes);
    List<Column> columns = new ArrayList<>();
    for (String name : layout.names()) {
      columns.add(
          Column.ofFields(name.isEmpty() ? "column" + (columns.size() + 1) : name, options));
    }
    options.checkTypesAreAmong(columns.stream().map(Column::name).toList());
    CsvRows firstPass = new CsvRows(text, layout, options);
    long rowCount = observe(firstPass, columns, options);
    firstPass.noteSkippedRows(notes);
    // A delimiter at the end of each line makes a column with neither name nor values.
    for (int last = columns.size() - 1;
        layout.hasHeader() && layout.names().get(last).isEmpty() && columns.get(last).isEmpty();
        last--) {
      columns.remove(last);
    }
    new Conventions(columns, layout.delimiter(), notes).chooseReadings();
    Schema schema =
        new Schema(columns.stream().map(column -> column.type().field(column.name())).toList());
    return new TextTable(
        schema, rowCount, new CsvTable(columns, new CsvRows(text, layout, options)));
  }

  /** Shows every field to its column, refuses footers, and returns the number of rows. */
  private static long observe(CsvRows rows, List<Column> columns, TextOptions options)
      throws IOException {
    long rowCount = 0;
    List<Row> end = new ArrayList<>();
    for (Row row = rows.next(); row != null; row = rows.next()) {
      for (int column = 0; column < columns.size(); column++) {
        columns.get(column).observe(row.field(column), row.line());
      }
      if (row.usedWidth() > 1) {
        end.clear();
      }
      if (rowCount > 0 && end.size() < MOST_FOOTERS) {
        end.add(row);
      }
      rowCount++;
    }
    if (!options.keepAllRows) {
      NonDataRows.refuseFooters(
          end, end.size() < MOST_FOOTERS && !options.skippedLines.contains(TextOptions.LAST));
    }
    return rowCount;
  }

  @Override
  public long read(List<FieldVector> vectors, int index) throws IOException {
    Row row = rows.next();
    if (row == null) {
      return TextTable.END;
    }
    long bytes = 0;
    for (int column = 0; column < columns.size(); column++) {
      String field = row.field(column);
      columns.get(column).write(field, vectors.get(column), index);
      bytes += Long.BYTES + field.length();
    }
    return bytes;
  }
}
