package io.udfdispatch.conformance;

import io.udfdispatch.conformance.rules.Finding;
import io.udfdispatch.conformance.rules.Finding.Detail;
import io.udfdispatch.conformance.rules.Finding.Verdict;
import io.udfdispatch.conformance.rules.Rule;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;

/** Findings as lines of text, each as soon as it is known. */
final class Report {
  private static final String INDENT = " ".repeat(6);
  private static final int LABEL_WIDTH = 10;
  private static final int OUTPUT_LINES = 10;

  private final Consumer<String> lines;
  private final List<Verdict> verdicts = new ArrayList<>();
  private final int nameWidth =
      Rule.all().stream().mapToInt(rule -> rule.name().length()).max().orElseThrow();

  Report(Consumer<String> lines) {
    this.lines = lines;
  }

  void add(Finding finding) {
    verdicts.add(finding.verdict());
    Rule rule = finding.rule();
    String line =
        String.join(
            "  ",
            finding.verdict().name(),
            pad(rule.level().name(), Rule.Level.SHOULD.name().length()),
            pad(rule.name(), nameWidth),
            rule.statement());
    if (finding.verdict() == Verdict.SKIP) {
      lines.accept(line + " (skipped: " + finding.details().get(0).text() + ")");
    } else {
      lines.accept(line);
      finding.details().forEach(this::add);
    }
  }

  private void add(Detail detail) {
    List<String> text = detail.text().lines().toList();
    String label = detail.label() + ":";
    for (String line : text.subList(Math.max(0, text.size() - OUTPUT_LINES), text.size())) {
      lines.accept(INDENT + pad(label, LABEL_WIDTH) + line);
      label = "";
    }
  }

  int count(Verdict verdict) {
    return Collections.frequency(verdicts, verdict);
  }

  String summary() {
    return "%s passed, %s failed, %s warned, %s skipped"
        .formatted(
            count(Verdict.PASS), count(Verdict.FAIL), count(Verdict.WARN), count(Verdict.SKIP));
  }

  private static String pad(String text, int width) {
    return text + " ".repeat(Math.max(0, width - text.length()));
  }
}
