package io.udfdispatch.benchmarks.rows;

import static io.udfdispatch.benchmarks.report.Unit.BYTES;
import static io.udfdispatch.benchmarks.report.Unit.SECONDS;

import io.udfdispatch.benchmarks.measure.Child;
import io.udfdispatch.benchmarks.measure.Pace;
import io.udfdispatch.benchmarks.measure.PeakMemory;
import io.udfdispatch.benchmarks.measure.Sample;
import io.udfdispatch.benchmarks.measure.Side;
import io.udfdispatch.benchmarks.report.Comparison;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** {@code bin/udf run} of a Python function from CSV to CSV, from its launch to its exit. */
final class CommandLine {
  private static final String SCRIPT = "add_total.py";

  private final Lab lab;
  private final Trips trips;
  private final Path result;
  private final List<Double> peaks = new ArrayList<>();

  private CommandLine(Lab lab, int rows) throws Exception {
    this.lab = lab;
    trips = Trips.write(lab.newFile(".csv"), rows);
    result = lab.newFile(".csv");
  }

  static List<Comparison> smallFile(Lab lab, double target) throws Exception {
    CommandLine job = new CommandLine(lab, 6_000);
    List<Sample> samples =
        lab.pace()
            .compare(
                Side.timingPartOf(() -> job.run(job.udf(), false)),
                Side.timingPartOf(() -> job.run(job.script(), false)));
    String work = "`udf run` on 6,000 rows of CSV";
    return List.of(
        Comparison.ofCost(work, SECONDS, samples.get(0), "a pyarrow script", samples.get(1))
            .withTarget(target));
  }

  static List<Comparison> tenTimesTheFile(Lab lab, double timeTarget, double memoryTarget)
      throws Exception {
    int rows = lab.pace().equals(Pace.GLANCE) ? 1_000 : 1_000_000;
    CommandLine large = new CommandLine(lab, 10 * rows);
    CommandLine small = new CommandLine(lab, rows);
    Pace pace = lab.pace().brisk();
    List<Sample> times =
        pace.compare(
            time -> seconds(large.run(large.udf(), true)),
            time -> seconds(small.run(small.udf(), true)));
    String work = String.format(Locale.ROOT, "`udf run` on %,d rows of CSV", 10 * rows);
    String against = "a tenth of them";
    return List.of(
        Comparison.ofCost(work, SECONDS, times.get(0), against, times.get(1))
            .withTarget(timeTarget),
        Comparison.ofCost(work, BYTES, large.peaks(pace), against, small.peaks(pace))
            .withTarget(memoryTarget));
  }

  /** With no flags but the files', for a user whose Python environment is active. */
  private ProcessBuilder udf() {
    ProcessBuilder udf =
        new ProcessBuilder(
            lab.inCheckout("bin/udf"),
            "run",
            lab.script(SCRIPT) + ":add_total",
            "--input",
            trips.file().toString(),
            "--output",
            result.toString());
    udf.environment().put("VIRTUAL_ENV", lab.python().resolve("../..").normalize().toString());
    return udf;
  }

  private ProcessBuilder script() {
    return new ProcessBuilder(
        lab.python().toString(), lab.script(SCRIPT), trips.file().toString(), result.toString());
  }

  private Duration run(ProcessBuilder command, boolean weighed) throws Exception {
    Duration time =
        Side.time(
            () -> {
              try (Child child = new Child(command.redirectErrorStream(true))) {
                if (weighed) {
                  peaks.add((double) PeakMemory.untilExit(child.process()));
                }
                child.output();
              }
            });
    trips.check(result);
    Files.delete(result);
    return time;
  }

  /** Without those of the warm-up. */
  private Sample peaks(Pace pace) {
    return new Sample(peaks.subList(peaks.size() - pace.turns(), peaks.size()));
  }

  private static double seconds(Duration time) {
    return time.toNanos() / 1e9;
  }
}
