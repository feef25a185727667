package io.udfdispatch.tables.text;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Where the table starts in a delimited file, and what separates its fields.
 *
 * @param width the number of fields in each row of data
 * @param firstLine the header's, or that of the first row if there is no header
 * @param spaced whether a space follows each delimiter
 * @param names blank for a column without one
 */
record CsvLayout(
    char delimiter,
    int width,
    long firstLine,
    boolean hasHeader,
    boolean spaced,
    List<String> names) {
  private static final Pattern DELIMITER_LINE = Pattern.compile("(?i)\"?sep=([^\"])\"?[,;\\s]*");
  private static final Pattern YEAR = Pattern.compile("(19|20)\\d\\d");

  static CsvLayout of(TextFile text, char usualDelimiter, TextOptions options, Notes notes)
      throws IOException {
    Row first = RowScanner.ofLines(text).next();
    Matcher declared = DELIMITER_LINE.matcher(first == null ? "" : first.field(0));
    boolean isDeclared = declared.matches();
    long start = Math.max(isDeclared ? 2 : 1, Objects.requireNonNullElse(options.headerLine, 0L));
    String delimiters =
        options.delimiter != null
            ? options.delimiter.toString()
            : isDeclared ? declared.group(1) : usualDelimiter + "\t;,|";
    CsvSample sample = bestSample(text, delimiters, start, options, notes);
    Row header = sample.headerRow();
    boolean hasHeader = options.headerLine == null || options.headerLine > 0;
    if (sample.header() > 0) {
      notes.add(
          "line %d is the header, and what is above it (%s) is skipped. --header-row names another line."
              .formatted(header.line(), Notes.quote(sample.rows().get(0).filled().get(0))));
    }
    if (options.headerLine == null) {
      checkIsHeader(sample, options, notes);
    }
    if (hasHeader && !options.keepAllRows) {
      NonDataRows.refuseUnits(sample.body(), options);
    }
    List<String> names =
        header.fields().stream().map(name -> hasHeader ? name.strip() : "").toList();
    boolean spaced =
        header.usedWidth() > 1
            && !header.field(0).startsWith(" ")
            && header.fields().subList(1, header.usedWidth()).stream()
                .allMatch(name -> name.startsWith(" "));
    return new CsvLayout(
        sample.delimiter(),
        hasHeader ? sample.width() : header.size(),
        hasHeader ? header.line() : start,
        hasHeader,
        spaced,
        names);
  }

  /** Among delimiters that fit equally, a tab is the least likely to be part of a value. */
  private static CsvSample bestSample(
      TextFile text, String delimiters, long start, TextOptions options, Notes notes)
      throws IOException {
    List<CsvSample> samples = new ArrayList<>();
    List<TextException> faults = new ArrayList<>();
    for (int delimiter : delimiters.chars().distinct().toArray()) {
      try {
        samples.add(CsvSample.of(text, (char) delimiter, start, options));
      } catch (TextException fault) {
        faults.add(fault);
      }
    }
    int bestFit = samples.stream().mapToInt(CsvSample::fit).max().orElseThrow(() -> faults.get(0));
    if (bestFit == 0 && !faults.isEmpty()) {
      throw faults.get(0);
    }
    List<CsvSample> best = samples.stream().filter(sample -> sample.fit() == bestFit).toList();
    if (bestFit == 0 || best.size() == 1) {
      return best.get(0);
    }
    CsvSample chosen =
        Collections.max(
            best,
            Comparator.comparing((CsvSample sample) -> sample.delimiter() == '\t')
                .thenComparing(CsvSample::width));
    notes.add(
        "more than one delimiter fits, and %s is taken. --delimiter names another."
            .formatted(chosen.delimiter() == '\t' ? "the tab" : "'" + chosen.delimiter() + "'"));
    return chosen;
  }

  private static void checkIsHeader(CsvSample sample, TextOptions options, Notes notes) {
    Row header = sample.headerRow();
    String choices =
        " Add --header-row %d if it is the header, another line's number if that is, or --header-row 0 if there is none."
            .formatted(header.line());
    if (header.fields().stream().anyMatch(name -> name.indexOf('\0') >= 0)) {
      throw TextException.at(
          header.line(), "holds a zero byte. Name the file's encoding, as in --encoding utf-16le.");
    }
    List<String> values = header.filled().stream().filter(Spelling::isTyped).toList();
    if (values.size() > 1
        && values.size() < header.filled().size()
        && values.stream().distinct().filter(YEAR.asMatchPredicate()).count() == values.size()) {
      notes.add(
          "the years on line %d are taken as names of columns. Add --header-row 0 if they are data."
              .formatted(header.line()));
    } else if (!values.isEmpty()) {
      throw TextException.at(
          header.line(),
          "should name the columns, but "
              + Notes.quote(values.get(0))
              + " looks like data."
              + choices);
    }
    int usedWidth = sample.body().stream().mapToInt(Row::usedWidth).max().orElse(0);
    if (header.filled().size() * 2 < Math.min(usedWidth, header.size())) {
      throw TextException.at(header.line(), "leaves most columns without a name." + choices);
    }
    Optional<Row> otherHeader = sample.otherPossibleHeader(options);
    if (otherHeader.isPresent()) {
      throw TextException.at(
          otherHeader.get().line(),
          "follows a gap, and looks like a header. Add --header-row %d if it is the header, or --header-row %d if that line is."
              .formatted(otherHeader.get().line(), header.line()));
    }
  }
}
