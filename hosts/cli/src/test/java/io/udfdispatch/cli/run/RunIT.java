package io.udfdispatch.cli.run;

import static io.udfdispatch.cli.Terminal.TIP_PERCENT;
import static io.udfdispatch.cli.Terminal.TRIPS;
import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.cli.Terminal;
import io.udfdispatch.cli.Terminal.Result;
import io.udfdispatch.cli.TerminalCase;
import io.udfdispatch.cli.TestTables;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.spi.ToolProvider;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RunIT extends TerminalCase {
  private static final List<String> PERCENTAGES =
      List.of("20.0", "0.0", "25.0", "19.2", "15.0", "22.5", "null", "20.7");

  @ParameterizedTest
  @CsvSource({
    "csv, parquet",
    "parquet, jsonl",
    "jsonl, arrow",
    "arrow, tsv",
    "tsv, arrows",
    "arrows, csv"
  })
  void theTipExampleReadsAndWritesEveryFormat(String from, String to) throws Exception {
    List<String> trips = TestTables.rows(Path.of(TRIPS));
    TestTables.copy(Path.of(TRIPS), terminal.folder.resolve("in." + from));

    Result result =
        terminal.run("run", TIP_PERCENT, "--input", "in." + from, "--output", "out." + to);

    assertThat(result.succeeded().out()).isEmpty();
    assertThat(result.err()).matches("8 rows in \\d+\\.\\d s through process \\(pipes.*\\)\n");
    // A time that has been through JSON is text, which has a space before the hour.
    assertThat(TestTables.rows(terminal.folder.resolve("out." + to)))
        .map(row -> row.replaceFirst("^(.{10}) ", "$1T"))
        .containsExactlyElementsOf(
            IntStream.range(0, 8)
                .mapToObj(row -> trips.get(row) + "|" + PERCENTAGES.get(row))
                .toList());
  }

  @Test
  void theTotalsExampleSumsOverBatchesOntoStdout() throws Exception {
    String example = Terminal.CHECKOUT.resolve("examples/BoroughTotals.java").toString();
    assertThat(
            terminal.run("run", example, "--input", TRIPS, "--batch-rows", "3").succeeded().out())
        .isEqualTo(
            """
            borough,trips,fares
            Bronx,1,0.0
            Brooklyn,2,30.5
            Manhattan,3,31.0
            Queens,2,88.0
            """);
  }

  @Test
  void aClassInAJarRewritesItsOwnInputAndItsPrintsReachStderr() throws Exception {
    terminal.writeFunction("System.out.println(\"hello\"); return batch.slice(1);");
    String folder = terminal.folder.toString();
    String classPath = Terminal.HOME.resolve("workers/java/udf-worker.jar").toString();
    tool("javac", "-proc:none", "-cp", classPath, folder + "/F.java");
    tool("jar", "cf", folder + "/lib.jar", "-C", folder, "F.class");
    Path table = terminal.write("t.csv", "a\n1\n2\n");

    Result result = terminal.run("run", "lib.jar:F", "--input", "t.csv", "--output", "t.csv");

    assertThat(result.succeeded().err()).startsWith("hello\n1 row in ");
    assertThat(table).hasContent("a\n2\n");
  }

  @Test
  void aSpecificationRunsAPayloadWithDeclaredColumns() throws Exception {
    terminal.writeSpecification("");
    terminal.writeFunction("return batch;");
    terminal.write("t.csv", "a,b\n1,x\n");
    String command =
        "run --spec worker.json --payload F.java --payload-format java-source --input t.csv"
            + " --dispatcher grpc-direct --returns input";
    assertThat(terminal.run(command.split(" ")).succeeded().out()).isEqualTo("a,b\n1,x\n");
  }

  @Test
  void anEmptyTableGetsTheFunctionsColumns() throws Exception {
    terminal.write("t.csv", "fare,tip\n");
    assertThat(terminal.run("run", TIP_PERCENT, "--input", "t.csv").succeeded().out())
        .isEqualTo("fare,tip,tip_percent\n");
  }

  @Test
  void noBatchOfSeveralRowsReachesFourMebibytes() throws Exception {
    terminal.writeFunction(
        """
        if (batch.getRowCount() > 1 && batch.getVector(0).getBufferSize() >= 4 << 20) {
          throw new IllegalStateException("too large");
        }
        return batch;""");
    String wide = ("x".repeat(10_000) + "\n").repeat(600);
    Path input = terminal.write("in.csv", "a\n" + wide + "y".repeat(5 << 20) + "\n" + wide);
    terminal.run("run", "F.java", "--input", "in.csv", "--output", "out.csv").succeeded();
    assertThat(Files.mismatch(input, terminal.folder.resolve("out.csv"))).isEqualTo(-1);
  }

  @Test
  void aClosedPipeEndsTheRunQuietly() throws Exception {
    terminal.write("t.csv", "fare,tip\n" + "10,1\n".repeat(300_000));
    Process process =
        terminal
            .command("run", TIP_PERCENT, "--input", "t.csv")
            .redirectOutput(ProcessBuilder.Redirect.PIPE)
            .start();
    try (var out = process.inputReader()) {
      assertThat(out.readLine()).isEqualTo("fare,tip,tip_percent");
    }
    assertThat(terminal.finish(process).succeeded().err()).isEmpty();
  }

  @Test
  void accentsWorkWithNoLocale() throws Exception {
    terminal.writeFunction("System.out.println(\"thé\"); return batch;");
    terminal.write("t.csv", "café\nnaïve\n");
    // The shell makes the name, so that this JVM's own locale does not matter.
    terminal.write("run.sh", "cp t.csv été.csv && \"$1\" run F.java --input été.csv && rm été.csv");
    ProcessBuilder command = terminal.command();
    command.command().addAll(0, List.of("sh", "run.sh"));
    command.environment().keySet().removeIf(name -> name.matches("LANG.*|LC_.*"));
    Result result = terminal.finish(command.start()).succeeded();
    assertThat(result.out()).isEqualTo("café\nnaïve\n");
    assertThat(result.err()).startsWith("thé\n");
  }

  @Test
  void theJvmsOwnLoggingDoesNotGetAmongTheFrames() throws Exception {
    terminal.writeFunction("return batch;");
    terminal.write("t.csv", "n\n1\n");
    ProcessBuilder command =
        terminal.command(
            "run", "F.java", "--input", "t.csv", "--output", "o.csv", "--dispatcher", "process");
    command.environment().put("JAVA_TOOL_OPTIONS", "-Xlog:gc");
    assertThat(terminal.finish(command.start()).succeeded().err())
        .contains("1 row", "through process");
  }

  private static void tool(String name, String... arguments) {
    assertThat(ToolProvider.findFirst(name).orElseThrow().run(System.out, System.err, arguments))
        .isZero();
  }
}
