package io.udfdispatch.cli.table.text;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** Rows that a spreadsheet has among its data. Only the user can say whether they are data. */
final class OddRows {
  private static final Pattern TOTAL =
      Pattern.compile(
          "(?iu)((grand |sub-?)?totals?|sum|summe|gesamt(summe|ergebnis)?|total général|totale|totaal|итого|合计|合計)\\s*:?");
  private static final Pattern BRACKETED = Pattern.compile("\\(\\D.*\\)|\\[\\D.*]");

  private OddRows() {}

  /** A first row of nothing but words, over columns of nothing but numbers. */
  static void refuseUnits(List<Row> body, TextOptions options) {
    if (body.size() < 3 || body.get(0).fields().stream().anyMatch(Spelling::isTyped)) {
      return;
    }
    Row first = body.get(0);
    List<String> units = new ArrayList<>();
    for (int column = 0; column < first.size(); column++) {
      String word = first.field(column).strip();
      if (!isMissing(word, options) && isTyped(body.subList(1, body.size()), column, options)) {
        units.add(word);
      }
    }
    if (units.size() > 1 || units.stream().anyMatch(BRACKETED.asMatchPredicate())) {
      throw TextException.at(
          first.line(),
          "looks like units or a second header: it has %s over a column of values. Add --skip-line %d to leave it out, or --keep-all-rows."
              .formatted(Notes.quote(units.get(0)), first.line()));
    }
  }

  /** A last row of a label such as Total, and then only numbers. */
  static void refuseTotals(Row last) {
    List<String> filled = last.filled();
    if (filled.size() > 1
        && TOTAL.matcher(filled.get(0)).matches()
        && filled.stream().skip(1).allMatch(Spelling::isTyped)) {
      throw TextException.at(
          last.line(),
          "looks like a row of totals: it starts with %s. Add --skip-line last to leave it out, or --keep-all-rows."
              .formatted(Notes.quote(filled.get(0))));
    }
  }

  private static boolean isTyped(List<Row> rows, int column, TextOptions options) {
    List<String> values =
        rows.stream()
            .map(row -> row.field(column).strip())
            .filter(value -> !isMissing(value, options))
            .toList();
    return !values.isEmpty() && values.stream().allMatch(Spelling::isTyped);
  }

  private static boolean isMissing(String value, TextOptions options) {
    return value.isEmpty() || Spelling.isMarker(value) || options.nulls.contains(value);
  }
}
