package io.udfdispatch.benchmarks.cases;

import static io.udfdispatch.benchmarks.report.Unit.SECONDS;

import io.udfdispatch.benchmarks.measure.ChildProcess;
import io.udfdispatch.benchmarks.measure.Sample;
import io.udfdispatch.benchmarks.measure.Schedule;
import io.udfdispatch.benchmarks.measure.Side;
import io.udfdispatch.benchmarks.report.Comparison;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** {@code udf run} from CSV to CSV in each style, beside a pandas script that does the same. */
final class Styles {
  private record Style(String title, String function, String inScript, List<String> flags) {}

  private static final List<Style> ALL =
      List.of(
          new Style("a row function", "styles.py:row", "row", List.of("--keep-input")),
          new Style("Series", "styles.py:series", "frame", List.of("--keep-input")),
          new Style("DataFrames", "styles.py:frame", "frame", List.of()),
          new Style(
              "up to 2,000 groups", "styles.py:frame", "groups", List.of("--group-by", "distance")),
          new Style("Java", "../functions/AddTotal.java", "frame", List.of()));

  private Styles() {}

  static List<Comparison> besidePandas(Setup setup) throws Exception {
    List<Comparison> lines = new ArrayList<>();
    boolean isGlance = setup.schedule().equals(Schedule.GLANCE);
    for (int rows : isGlance ? List.of(100) : List.of(6_000, 1_000_000)) {
      TaxiFile trips = TaxiFile.write(setup.newFile(".csv"), rows);
      Path result = setup.newFile(".csv");
      for (Style style : ALL) {
        ProcessBuilder udf = CommandLine.udf(setup, style.function(), trips.file(), result);
        udf.command().addAll(style.flags());
        ProcessBuilder script =
            new ProcessBuilder(
                setup.python().toString(),
                setup.script("styles.py"),
                style.inScript(),
                trips.file().toString(),
                result.toString());
        List<Sample> samples =
            setup
                .schedule()
                .shortened()
                .compare(side(udf, trips, result), side(script, trips, result));
        String work = String.format(Locale.ROOT, "`udf run`, %,d rows, %s", rows, style.title());
        lines.add(
            Comparison.ofCost(work, SECONDS, samples.get(0), "a pandas script", samples.get(1)));
      }
    }
    return lines;
  }

  private static Side side(ProcessBuilder command, TaxiFile trips, Path result) {
    return Side.timingPartOf(
        () -> {
          var time = ChildProcess.time(command);
          trips.check(result);
          Files.delete(result);
          return time;
        });
  }
}
