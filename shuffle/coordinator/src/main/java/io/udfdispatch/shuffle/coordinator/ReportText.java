package io.udfdispatch.shuffle.coordinator;

import static java.util.stream.Collectors.joining;

import io.udfdispatch.shuffle.MergeReport;
import io.udfdispatch.shuffle.MergeStatus;
import io.udfdispatch.shuffle.Merger;
import io.udfdispatch.shuffle.coordinator.wire.Bitmap;
import io.udfdispatch.support.Words;
import io.udfdispatch.support.text.Table;
import io.udfdispatch.support.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A report for a terminal, as both the shell and the command line print it. */
public final class ReportText {
  private record Row(Merger merger, MergeStatus status) {}

  private ReportText() {}

  /** A row for each status. With the number of maps known, it says which are not among them. */
  public static String table(MergeReport report, int maps) {
    List<Row> rows = new ArrayList<>();
    report.answers().forEach((merger, all) -> all.forEach(each -> rows.add(new Row(merger, each))));
    Table<Row> table =
        new Table<>(rows)
            .words("Service", Row::merger)
            .amount("Reducer", row -> row.status().reduceId())
            .amount("Bytes", row -> row.status().bytes())
            .amount("Blocks", row -> row.status().maps().size())
            .words("Maps", row -> row.status().maps());
    if (maps != Coordinator.ANY_MAPS) {
      table.words("Unmerged", row -> Bitmap.below(maps).without(row.status().maps()));
    }
    return table.renderOr(
        report.answers().isEmpty() ? "No service gave its statuses." : "Nothing was merged.");
  }

  /**
   * Empty if all is well. The number of maps is checked only here, after the finalize. Spark's
   * service gives its statuses only once, so a mistyped number must not discard them.
   */
  public static Optional<String> problems(MergeReport report, int maps) {
    int last =
        report.answers().values().stream()
            .flatMap(List::stream)
            .mapToInt(status -> Bitmap.of(status.maps()).last())
            .max()
            .orElse(-1);
    return failures(report)
        .or(
            () ->
                last < maps
                    ? Optional.empty()
                    : Optional.of("--maps is " + maps + ", but map " + last + " was merged."));
  }

  private static Optional<String> failures(MergeReport report) {
    int failed = report.failures().size();
    if (failed == 0) {
      return Optional.empty();
    }
    return Optional.of(
        report.failures().entrySet().stream()
            .map(
                each ->
                    "\n  %s (%s) %s"
                        .formatted(
                            each.getKey(),
                            Text.word(each.getValue().kind()),
                            each.getValue().getMessage()))
            .collect(
                joining(
                    "",
                    failed
                        + " of "
                        + Words.count(failed + report.answers().size(), "service")
                        + " failed:",
                    "")));
  }
}
