package io.udfdispatch.itests.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertIterableEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The worker in {@code examples/worker}, started as docs/frames.md starts it. */
@Tag("node")
class ExampleWorkerIT {
  private static final String SPECIFICATION = "examples/worker/worker.json";
  private static final String ECHO = "examples/worker/echo.js";

  /** With the padding below, three times a stream's credit. */
  private static final int ROWS = 12_000;

  @TempDir Path folder;

  @Test
  void itKeepsEveryRuleButThoseOfTcpAndSharedMemory() throws Exception {
    Run run = udf("check", ECHO);

    assertThat(run.output().lines())
        .anyMatch(line -> line.startsWith("PASS"))
        .allMatch(line -> line.matches("PASS .*|SKIP +\\w+ +(tcp|memory)-.*"));
    assertThat(run.exitCode()).isZero();
  }

  @Test
  void theEchoGivesTheRowsBackAndItsPrintsGoToStderr() throws Exception {
    Run run = run(ECHO);

    assertRows(run, table("quiet"));
    assertThat(run.errors()).contains("Echoing ", "through process");
  }

  @Test
  void anAsyncFunctionsBatchesAreTheResult() throws Exception {
    String shout =
        """
        const { setImmediate } = require("node:timers/promises");
        async (batch) => {
          await setImmediate();
          return Buffer.from(batch.toString("latin1").replaceAll("quiet", "QUIET"), "latin1");
        };
        """;

    assertRows(run(payload(shout)), table("QUIET"));
  }

  @Test
  void aFunctionThatReturnsNothingGivesNoRows() throws Exception {
    assertRows(run(payload("() => {}")), List.of("n,text"));
  }

  @Test
  void anErrorInTheFunctionShowsItsClassAndLine() throws Exception {
    Run run = run(payload("() => {\n  throw new RangeError('too far');\n}"));

    assertThat(run.errors()).contains("RangeError: too far", "payload:2:");
    assertThat(run.exitCode()).isOne();
  }

  /** Unlike AssertJ, JUnit prints only the first row that differs. */
  private static void assertRows(Run run, List<String> expected) {
    assertThat(run.exitCode()).as(run.errors()).isZero();
    assertIterableEquals(expected, run.output().lines().toList());
  }

  private static List<String> table(String word) {
    String padding = "x".repeat(1_100);
    Stream<String> rows = IntStream.range(0, ROWS).mapToObj(n -> n + "," + word + padding);
    return Stream.concat(Stream.of("n,text"), rows).toList();
  }

  private String payload(String source) throws IOException {
    return Files.writeString(folder.resolve("f.js"), source).toString();
  }

  private Run run(String payload) throws IOException, InterruptedException {
    Path input = Files.write(folder.resolve("input.csv"), table("quiet"));
    return udf("run", payload, "--returns", "input", "--input", input.toString());
  }

  private Run udf(String verb, String payload, String... flags)
      throws IOException, InterruptedException {
    List<String> command = new ArrayList<>(List.of(verb, "--spec", SPECIFICATION));
    command.addAll(List.of("--payload", payload, "--payload-format", "javascript"));
    command.addAll(List.of(flags));
    return Run.of(Run.CHECKOUT, folder, command);
  }
}
