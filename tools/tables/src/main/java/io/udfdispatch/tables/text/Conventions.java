package io.udfdispatch.tables.text;

import io.udfdispatch.tables.text.Column.Example;
import io.udfdispatch.tables.text.Column.Reading;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Chooses each column's reading once all values are known. If a column is ambiguous, the file's
 * other columns may decide. If they do not, the user must add a flag.
 */
record Conventions(List<Column> columns, char delimiter, Notes notes) {
  void chooseReadings() {
    Set<Boolean> points = unambiguousReadings(ColumnType.NUMBERS);
    Set<Boolean> daysFirst = unambiguousReadings(ColumnType.DATES);
    for (Column column : columns) {
      Example ambiguous = column.ambiguous();
      if (ambiguous == null) {
        column.choose(soleReading(column), notes);
      } else if (column.usual.type().isIn(ColumnType.NUMBERS)) {
        column.choose(numberReading(column, ambiguous, points), notes);
      } else {
        column.choose(dateReading(column, ambiguous, daysFirst), notes);
      }
    }
  }

  private static Reading soleReading(Column column) {
    return column.usual.holds() ? column.usual : column.other;
  }

  /** For the columns of these types that have just one reading, whether it is the usual one. */
  private Set<Boolean> unambiguousReadings(int types) {
    return columns.stream()
        .filter(column -> column.usual.holds() != column.other.holds())
        .filter(column -> soleReading(column).type().isIn(types))
        .map(column -> column.usual.holds())
        .collect(Collectors.toSet());
  }

  private Reading numberReading(Column column, Example example, Set<Boolean> points) {
    boolean hasPoint = !column.usual.hasThousands();
    if (points.equals(Set.of(true))) {
      return column.usual;
    }
    if (points.equals(Set.of(false)) && !(hasPoint && delimiter == ',')) {
      return column.other;
    }
    // With commas as delimiters, 1.234 is always a fraction. With tabs, it usually is.
    if (points.isEmpty() && hasPoint && delimiter != ';') {
      if (delimiter != ',') {
        notes.add(
            "point",
            column.name(),
            "has %s, read as a fraction. Add --decimal comma if the point marks thousands."
                .formatted(example));
      }
      return column.usual;
    }
    throw ambiguity(
        column, example, "a fraction or thousands", "--decimal point or --decimal comma");
  }

  private Reading dateReading(Column column, Example example, Set<Boolean> daysFirst) {
    if (daysFirst.size() != 1) {
      throw ambiguity(
          column, example, "day first or month first", "--date-order dmy or --date-order mdy");
    }
    boolean dayFirst = daysFirst.contains(true);
    notes.add(
        "order",
        column.name(),
        "has %s, read %s first as other columns are. --date-order changes that."
            .formatted(example, dayFirst ? "day" : "month"));
    return dayFirst ? column.usual : column.other;
  }

  private static TextException ambiguity(
      Column column, Example example, String meanings, String flags) {
    String textFlag = Notes.typeFlag(column.name(), "text");
    return new TextException(
        "the column %s has %s, which could be %s. Add %s, or %s."
            .formatted(Notes.quote(column.name()), example, meanings, flags, textFlag));
  }
}
