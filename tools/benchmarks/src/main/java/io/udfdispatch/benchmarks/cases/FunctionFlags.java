package io.udfdispatch.benchmarks.cases;

import static io.udfdispatch.benchmarks.measure.ChildProcess.time;
import static io.udfdispatch.benchmarks.report.Unit.SECONDS;
import static java.util.Objects.requireNonNull;

import io.udfdispatch.benchmarks.measure.ChildProcess;
import io.udfdispatch.benchmarks.measure.Sample;
import io.udfdispatch.benchmarks.measure.Schedule;
import io.udfdispatch.benchmarks.measure.Side;
import io.udfdispatch.benchmarks.report.Comparison;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** What {@code --rejects} costs, and how near an async function comes to its concurrency. */
final class FunctionFlags {
  private FunctionFlags() {}

  static List<Comparison> withoutFailures(Setup setup) throws Exception {
    TaxiFile trips =
        TaxiFile.write(
            setup.newFile(".csv"), setup.schedule().equals(Schedule.GLANCE) ? 1_000 : 1_000_000);
    String rejects = setup.newFile(".csv").toString();
    List<Sample> samples =
        setup
            .schedule()
            .compare(
                Side.timingPartOf(() -> totals(setup, trips, "--rejects", rejects)),
                Side.timingPartOf(() -> totals(setup, trips)));
    return List.of(
        Comparison.ofCost(
                "`--rejects` on 1 M rows of which none fails",
                SECONDS,
                samples.get(0),
                "without the flag",
                samples.get(1))
            .withTarget(1.05));
  }

  static List<Comparison> asyncCalls(Setup setup) throws Exception {
    int calls = setup.schedule().equals(Schedule.GLANCE) ? 1_000 : 10_000;
    Path many = TaxiFile.write(setup.newFile(".csv"), calls).file();
    Path one = TaxiFile.write(setup.newFile(".csv"), 1).file();
    try (ChildProcess service = new ChildProcess(script(setup, "serve"))) {
      String port = requireNonNull(service.process().inputReader().readLine());
      List<Sample> samples =
          setup
              .schedule()
              .shortened()
              .compare(
                  Side.timingPartOf(
                      () ->
                          time(lookups(setup, many, port)).minus(time(lookups(setup, one, port)))),
                  Side.timingPartOf(
                      () ->
                          time(script(setup, "call", port, "" + calls))
                              .minus(time(script(setup, "call", port, "1")))));
      return List.of(
          Comparison.ofCost(
              "10,000 async calls of 50 ms, 200 at once",
              SECONDS,
              samples.get(0),
              "an asyncio script",
              samples.get(1)));
    }
  }

  private static Duration totals(Setup setup, TaxiFile trips, String... flags) throws Exception {
    Path result = setup.newFile(".csv");
    ProcessBuilder udf = CommandLine.udf(setup, "row_total.py", trips.file(), result);
    udf.command().add("--keep-input");
    udf.command().addAll(List.of(flags));
    Duration time = time(udf);
    trips.check(result);
    Files.delete(result);
    return time;
  }

  private static ProcessBuilder lookups(Setup setup, Path input, String port) throws Exception {
    ProcessBuilder udf = CommandLine.udf(setup, "lookups.py:Lookup", input, setup.newFile(".csv"));
    udf.command().addAll(List.of("--param", "port=" + port));
    return udf;
  }

  private static ProcessBuilder script(Setup setup, String... arguments) {
    ProcessBuilder script =
        new ProcessBuilder(setup.python().toString(), setup.script("lookups.py"));
    script.command().addAll(List.of(arguments));
    return script;
  }
}
