package io.udfdispatch.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.udfdispatch.benchmarks.cases.Benchmark;
import io.udfdispatch.benchmarks.cases.Setup;
import io.udfdispatch.benchmarks.measure.Schedule;
import io.udfdispatch.benchmarks.report.Chart;
import io.udfdispatch.benchmarks.report.Comparison;
import io.udfdispatch.benchmarks.report.Json;
import io.udfdispatch.benchmarks.report.Markdown;
import io.udfdispatch.benchmarks.report.Results;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The program behind bin/bench, which explains its arguments. */
public final class Bench {
  private static final int WRONG_USAGE = 2;
  private static final PrintStream OUT = new PrintStream(System.out, true, UTF_8);
  private static final PrintStream ERR = new PrintStream(System.err, true, UTF_8);

  private Bench() {}

  /** The system properties {@code checkout} and {@code python} say what to run. */
  public static void main(String[] arguments) throws Exception {
    List<String> names = new ArrayList<>(List.of(arguments));
    if (names.size() == 2 && names.get(0).equals("--chart")) {
      System.exit(draw(Path.of(names.get(1))));
    }
    boolean json = names.remove("--json");
    Schedule schedule = names.remove("--glance") ? Schedule.GLANCE : Schedule.FULL;
    Map<String, Benchmark> all = Benchmark.all();
    for (String name : names) {
      if (!all.containsKey(name)) {
        ERR.printf("bin/bench: %s is none of these: %s%n", name, String.join(" ", all.keySet()));
        System.exit(WRONG_USAGE);
      }
    }
    if (!names.isEmpty()) {
      all.keySet().retainAll(names);
    }
    Results results = run(all, schedule, json ? ERR : OUT);
    if (json) {
      OUT.print(Json.write(results));
    }
  }

  private static Results run(Map<String, Benchmark> chosen, Schedule schedule, PrintStream table)
      throws Exception {
    Path checkout = Path.of(System.getProperty("checkout"));
    Path python = Path.of(System.getProperty("python"));
    String machine = machine();
    table.printf("%s%n%n%s%n", machine, Markdown.HEADING);
    Map<String, List<Comparison>> results = new LinkedHashMap<>();
    for (Map.Entry<String, Benchmark> benchmark : chosen.entrySet()) {
      try (Setup setup = new Setup(checkout, python, schedule)) {
        List<Comparison> lines = benchmark.getValue().run(setup);
        lines.stream().map(Markdown::line).forEach(table::println);
        results.put(benchmark.getKey(), lines);
      }
    }
    return new Results(machine, results);
  }

  private static int draw(Path file) {
    try {
      OUT.print(Chart.of(Json.read(Files.readString(file))));
      return 0;
    } catch (IOException | IllegalArgumentException e) {
      ERR.println("bin/bench: cannot draw " + file + ". " + e);
      return WRONG_USAGE;
    }
  }

  private static String machine() throws IOException {
    try (Stream<String> lines = Files.lines(Path.of("/proc/cpuinfo"))) {
      String processor =
          lines
              .filter(line -> line.startsWith("model name"))
              .map(line -> line.substring(line.indexOf(':') + 1).strip())
              .findFirst()
              .orElse(System.getProperty("os.arch"));
      return "%d cores of %s, Linux, Java %d"
          .formatted(
              Runtime.getRuntime().availableProcessors(), processor, Runtime.version().feature());
    }
  }
}
