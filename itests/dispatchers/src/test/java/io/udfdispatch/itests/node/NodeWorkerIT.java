package io.udfdispatch.itests.node;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.Gson;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code bin/udf run --spec} with a worker whose gRPC and Arrow are JavaScript's. */
@Tag("node")
class NodeWorkerIT {
  private static final String SOCKET = "unixDomainSocket";
  private static final String SHOUT = "row => ({ n: row.n * 2n, text: row.text.toUpperCase() })";

  /** With the text below, 12 MB in fewer rows than a batch may have. */
  private static final int ROWS = 6_000;

  @TempDir Path folder;

  private Path input;
  private Path output;

  @BeforeEach
  void writeTable() throws IOException {
    output = folder.resolve("output.csv");
    input = Files.write(folder.resolve("input.csv"), table(1, "é".repeat(1_000)));
  }

  @ParameterizedTest
  @CsvSource({"unixDomainSocket, Unix socket", "tcp, local TCP"})
  void aTableOverTheWorkersMessageLimitComesBackRight(String connection, String description)
      throws Exception {
    Run run = run(connection, SHOUT, "--returns", "input");

    assertThat(run.exitCode()).as(run.errors()).isZero();
    assertThat(run.errors()).contains("grpc-direct (" + description);
    List<String> expected = table(2, "É".repeat(1_000));
    List<String> actual = Files.readAllLines(output);
    assertThat(actual.size()).isEqualTo(expected.size());
    for (int line = 0; line < expected.size(); line++) {
      assertThat(actual.get(line)).isEqualTo(expected.get(line));
    }
  }

  @Test
  void anErrorInTheFunctionShowsItsClassAndLine() throws Exception {
    String throwsLate =
        """
        row => {
          if (row.n === 4000n) throw new RangeError("too far");
          return row;
        }
        """;

    assertFails(run(SOCKET, throwsLate, "--returns", "input"), 1, "RangeError: too far", "f.js:2:");
  }

  @Test
  void aFunctionThatDoesNotLoadFailsInInit() throws Exception {
    assertFails(run(SOCKET, "row => {", "--returns", "input"), 1, "SyntaxError");
  }

  @Test
  void withoutReturnsTheErrorAsksForIt() throws Exception {
    assertFails(run(SOCKET, SHOUT), 2, "--returns");
  }

  @Test
  void aRowThatNoCutCanShrinkNamesTheWorkersLimit() throws Exception {
    Files.writeString(input, "n,text\n1," + "x".repeat(5 << 20) + "\n");

    assertFails(run(SOCKET, SHOUT, "--returns", "input"), 1, "the worker's own limit", "4194304");
  }

  private void assertFails(Run run, int exitCode, String... words) {
    assertThat(run.errors()).contains(words).doesNotContain("at io.udfdispatch");
    assertThat(run.exitCode()).as(run.errors()).isEqualTo(exitCode);
    assertThat(output).doesNotExist();
  }

  private static List<String> table(int factor, String text) {
    Stream<String> rows = IntStream.range(0, ROWS).mapToObj(n -> n * factor + "," + text + n);
    return Stream.concat(Stream.of("n,text"), rows).toList();
  }

  /** Runs the command to its end, and checks that no worker outlives it. */
  private Run run(String connection, String function, String... flags)
      throws IOException, InterruptedException {
    Files.writeString(folder.resolve("spec.json"), specification(connection));
    Files.writeString(folder.resolve("f.js"), function);
    List<String> command = new ArrayList<>(List.of("run"));
    command.addAll(List.of("--spec", "spec.json", "--payload", "f.js"));
    command.addAll(List.of("--payload-format", "javascript-row"));
    command.addAll(List.of("--input", input.toString(), "--output", output.toString()));
    command.addAll(List.of(flags));
    Run run = Run.of(folder, folder, command);
    assertThat(ProcessHandle.allProcesses().flatMap(each -> each.info().commandLine().stream()))
        .noneMatch(line -> line.contains(marker()));
    return run;
  }

  /** A harmless flag for node that only this test's worker has. */
  private String marker() {
    return "--redirect-warnings=" + folder.resolve("warnings");
  }

  private String specification(String connection) {
    List<String> arguments =
        List.of(
            marker(),
            System.getProperty("worker.script"),
            "--protos",
            System.getProperty("protos.directory"));
    return """
        { "capabilities": { "supportedDataFormats": ["ARROW"],
                            "supportedCommunicationPatterns": ["BIDIRECTIONAL_STREAMING"] },
          "direct": { "runner": { "command": ["node"], "arguments": %s },
                      "properties": { "connection": { "%s": {} }, "initializationTimeoutMs": 30000 } } }
        """
        .formatted(new Gson().toJson(arguments), connection);
  }
}
