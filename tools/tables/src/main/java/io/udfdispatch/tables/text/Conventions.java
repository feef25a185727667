package io.udfdispatch.tables.text;

import io.udfdispatch.tables.text.Column.Example;
import io.udfdispatch.tables.text.Column.Reading;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Chooses each column's reading once all values are known. What a column leaves open, the file's
 * other columns may settle; failing that, the user must.
 */
final class Conventions {
  private static final Pattern CODE = Pattern.compile("\\+?\\d+");
  private static final Pattern DATE_NAME =
      Pattern.compile("(?i).*(date|datum|time|day|_at$|_on$).*");
  private static final Pattern LONG_FRACTION = Pattern.compile("\\d+[.,]\\d{6,}");

  private final List<Column> columns;
  private final char delimiter;
  private final TextOptions options;
  private final Notes notes;

  Conventions(List<Column> columns, char delimiter, TextOptions options, Notes notes) {
    this.columns = columns;
    this.delimiter = delimiter;
    this.options = options;
    this.notes = notes;
  }

  void settle() {
    Set<Boolean> points = witnesses(ColumnType.NUMBERS);
    Set<Boolean> daysFirst = witnesses(ColumnType.DATES);
    for (Column column : columns) {
      Reading reading =
          column
              .ambiguous()
              .map(
                  example ->
                      column.usual.type().isIn(ColumnType.NUMBERS)
                          ? settleNumber(column, example, points)
                          : settleDate(column, example, daysFirst))
              .orElse(soleReading(column));
      column.choose(reading);
      if (!column.isForced()) {
        noteSpelling(column, reading);
        noteValues(column);
      }
    }
  }

  private static Reading soleReading(Column column) {
    return column.usual.holds() ? column.usual : column.other;
  }

  /** For the columns of these types that have just one reading, whether it is the usual one. */
  private Set<Boolean> witnesses(int types) {
    return columns.stream()
        .filter(column -> column.decisive().isPresent() && soleReading(column).type().isIn(types))
        .map(column -> column.usual.holds())
        .collect(Collectors.toSet());
  }

  private Reading settleNumber(Column column, Example example, Set<Boolean> points) {
    boolean hasPoint = column.usual.grouped().isEmpty();
    if (points.equals(Set.of(true))) {
      return column.usual;
    }
    if (points.equals(Set.of(false)) && !(hasPoint && delimiter == ',')) {
      return column.other;
    }
    // Between commas, 1.234 is what every program writes for a fraction. Between tabs, most do.
    if (points.isEmpty() && hasPoint && delimiter != ';') {
      if (delimiter != ',') {
        notes.add(
            "point",
            column.name(),
            "has "
                + example
                + ", read as a fraction. Add --decimal comma if the point marks thousands.");
      }
      return column.usual;
    }
    throw unsettled(
        column, example, "a fraction or thousands", "--decimal point or --decimal comma");
  }

  private Reading settleDate(Column column, Example example, Set<Boolean> daysFirst) {
    if (daysFirst.size() != 1) {
      throw unsettled(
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

  private static TextException unsettled(
      Column column, Example example, String meanings, String flags) {
    return new TextException(
        "the column %s has %s, which could be %s. Add %s, or %s."
            .formatted(
                Notes.quote(column.name()),
                example,
                meanings,
                flags,
                Notes.typeFlag(column.name(), "text")));
  }

  private void noteSpelling(Column column, Reading reading) {
    String name = column.name();
    String keep = Notes.typeFlag(name, "text") + " keeps it as it is.";
    if (column.type().isIn(ColumnType.NUMBERS) && options.decimal == null) {
      if (reading.grouped().isPresent()) {
        notes.add(
            "groups",
            name,
            "is read with thousands separators, as in %s. --decimal changes that, and %s"
                .formatted(reading.grouped().get(), keep));
      } else if (reading.equals(column.other)) {
        column
            .decisive()
            .or(column::ambiguous)
            .ifPresent(
                example ->
                    notes.add(
                        "commas",
                        name,
                        "is read with decimal commas, as in " + example + ". " + keep));
      }
    }
    if (column.type().isIn(ColumnType.DATES)) {
      String part = reading.equals(column.usual) ? "day" : "month";
      column
          .decisive()
          .ifPresent(
              example ->
                  notes.add(part, name, "is read " + part + " first, because of " + example + "."));
    }
    column
        .first()
        .filter(example -> column.isLikeSerialDates())
        .filter(
            example ->
                DATE_NAME.matcher(name).matches()
                    || LONG_FRACTION.matcher(example.text()).matches())
        .ifPresent(
            example ->
                notes.add(
                    "serials",
                    name,
                    "has %s, read as a number. If it is a spreadsheet's date, add %s."
                        .formatted(example, Notes.typeFlag(name, "timestamp"))));
  }

  /** A column of these is text as a matter of course, once one has a leading zero. */
  private static boolean isCode(Example example) {
    return CODE.matcher(example.text()).matches();
  }

  private void noteValues(Column column) {
    String name = column.name();
    if (column.type() != ColumnType.TEXT) {
      column
          .marker()
          .ifPresent(example -> notes.add("nulls", name, "has " + example + ", read as null."));
      return;
    }
    String quiet = Notes.typeFlag(name, "text");
    column
        .marker()
        .ifPresent(
            example ->
                notes.add(
                    "markers",
                    name,
                    "has %s, kept as text. Add --null %s if it means null, or %s if not."
                        .formatted(example, Notes.shellWord(example.text()), quiet)));
    column
        .spoiler()
        .filter(
            example -> !(isCode(example) && column.first().filter(Conventions::isCode).isPresent()))
        .ifPresent(
            example ->
                notes.add(
                    "misfits",
                    name,
                    "is text, because no type holds both %s and its other values. See --null and --type."
                        .formatted(example)));
    column
        .first()
        .filter(
            example ->
                options.dateOrder == null
                    && !example.text().isEmpty()
                    && !Spelling.isTyped(example.text())
                    && Spelling.isShortDate(example.text()))
        .ifPresent(
            example ->
                notes.add(
                    "years",
                    name,
                    "has %s, kept as text. If it is a date, add --date-order dmy, mdy or ymd."
                        .formatted(example)));
  }
}
