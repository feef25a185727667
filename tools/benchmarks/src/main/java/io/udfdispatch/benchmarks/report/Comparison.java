package io.udfdispatch.benchmarks.report;

import io.udfdispatch.benchmarks.measure.Sample;
import org.jspecify.annotations.Nullable;

/**
 * One line of the results: the product's sample beside a baseline's, from the same turns.
 *
 * @param against what the baseline is
 * @param target the least ratio of speed, or the most of cost
 */
public record Comparison(
    String work,
    Unit unit,
    Sample ours,
    String against,
    Sample baseline,
    Reading reading,
    @Nullable Double target) {

  /** Which way the ratio is read. */
  public enum Reading {
    /** How many times as fast as the baseline. */
    SPEED,
    /** How many times the baseline's time or memory. */
    COST
  }

  public static Comparison ofSpeed(
      String work, Unit unit, Sample ours, String against, Sample baseline) {
    return new Comparison(work, unit, ours, against, baseline, Reading.SPEED, null);
  }

  public static Comparison ofCost(
      String work, Unit unit, Sample ours, String against, Sample baseline) {
    return new Comparison(work, unit, ours, against, baseline, Reading.COST, null);
  }

  public Comparison withTarget(double ratio) {
    return new Comparison(work, unit, ours, against, baseline, reading, ratio);
  }

  /** The ratio in each turn. The one that counts is their median. */
  public Sample ratios() {
    boolean oursOnTop =
        (unit == Unit.BYTES_PER_SECOND || unit == Unit.CALLS_PER_SECOND)
            == (reading == Reading.SPEED);
    return oursOnTop ? ours.over(baseline) : baseline.over(ours);
  }

  public boolean isMissed() {
    double ratio = ratios().median();
    return target != null && (reading == Reading.SPEED ? ratio < target : ratio > target);
  }
}
