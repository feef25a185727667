package io.udfdispatch.tables.text;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** Refuses rows that look like units, totals or footnotes. Only the user knows if they are data. */
final class NonDataRows {
  private static final Pattern TOTAL =
      Pattern.compile(
          "(?iu)((grand |sub-?)?totals?|sum|summe|gesamt(summe|ergebnis)?|total général|totale|totaal|итого|合计|合計)\\s*:?");
  private static final Pattern FOOTNOTE =
      Pattern.compile("(?is)((sources?|notes?|quellen?|fuente|fonte|bron)\\s*:|[*©]+\\s*\\p{L}).*");
  private static final Pattern BRACKETED = Pattern.compile("\\(\\D.*\\)|\\[\\D.*]");

  private NonDataRows() {}

  /** Refuses a first row that has only words, above columns that have only numbers or dates. */
  static void refuseUnits(List<Row> body, TextOptions options) {
    if (body.size() < 3 || body.get(0).fields().stream().anyMatch(Spelling::isTyped)) {
      return;
    }
    Row first = body.get(0);
    List<String> units = wordsOverValues(body, options);
    if (units.size() > 1 || units.stream().anyMatch(BRACKETED.asMatchPredicate())) {
      throw TextException.at(
          first.line(),
          "looks like units or a second header: it has %s over a column of values. Add --skip-line %d to leave it out, or --keep-all-rows."
              .formatted(Notes.quote(units.get(0)), first.line()));
    }
  }

  /** The first row's words in those columns where all other rows have numbers or dates. */
  static List<String> wordsOverValues(List<Row> rows, TextOptions options) {
    List<String> words = new ArrayList<>();
    for (int column = 0; column < rows.get(0).size(); column++) {
      String word = rows.get(0).field(column).strip();
      if (!isMissing(word, options) && isTyped(rows.subList(1, rows.size()), column, options)) {
        words.add(word);
      }
    }
    return words;
  }

  /**
   * Refuses totals and footnotes.
   *
   * @param end the last rows, from the last one with more than a first field
   * @param endsFile whether the file has no row after them
   */
  static void refuseFooters(List<Row> end, boolean endsFile) {
    for (Row row : end) {
      List<String> filled = row.filled();
      if (row.size() > 1 && (isTotals(filled) || isFootnote(filled))) {
        boolean isLast = endsFile && row.equals(end.get(end.size() - 1));
        throw TextException.at(
            row.line(),
            "looks like %s: it starts with %s. Add --skip-line %s to leave it out, or --keep-all-rows."
                .formatted(
                    isTotals(filled) ? "a row of totals" : "a footnote",
                    Notes.quote(filled.get(0)),
                    isLast ? "last" : row.line()));
      }
    }
  }

  private static boolean isTotals(List<String> filled) {
    return filled.stream().anyMatch(Spelling::isTyped) && TOTAL.matcher(filled.get(0)).matches();
  }

  private static boolean isFootnote(List<String> filled) {
    return filled.size() == 1 && FOOTNOTE.matcher(filled.get(0)).matches();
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
    return value.isEmpty() || Spelling.isNullWord(value) || options.nulls.contains(value);
  }
}
