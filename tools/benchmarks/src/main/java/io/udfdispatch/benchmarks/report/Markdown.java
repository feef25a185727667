package io.udfdispatch.benchmarks.report;

import io.udfdispatch.benchmarks.measure.Sample;
import io.udfdispatch.benchmarks.report.Comparison.Reading;

/** Results as a table, which can be printed a line at a time. */
public final class Markdown {
  public static final String HEADING =
      """
      | Work | Ours | Baseline | Ratio | Spread | Target |
      |---|---|---|---|---|---|""";

  private Markdown() {}

  public static String line(Comparison comparison) {
    Sample ratios = comparison.ratios();
    Unit unit = comparison.unit();
    return "| %s | %s | %s, %s | %s | %s to %s | %s |"
        .formatted(
            comparison.work(),
            unit.format(comparison.ours().median()),
            unit.format(comparison.baseline().median()),
            comparison.against(),
            ratio(comparison),
            Unit.digits(ratios.least()),
            Unit.digits(ratios.most()),
            target(comparison));
  }

  static String ratio(Comparison comparison) {
    String times = Unit.digits(comparison.ratios().median()) + "x";
    if (comparison.reading() == Reading.SPEED) {
      return times;
    }
    return times + (comparison.unit() == Unit.BYTES ? " the memory" : " the time");
  }

  private static String target(Comparison comparison) {
    Double target = comparison.target();
    if (target == null) {
      return "";
    }
    return (comparison.reading() == Reading.COST ? "at most " : "")
        + Unit.digits(target)
        + (comparison.isMissed() ? "x: **missed**" : "x: met");
  }
}
