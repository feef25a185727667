package io.udfdispatch.cli.run;

import static io.udfdispatch.cli.Terminal.TRIPS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.udfdispatch.cli.Terminal;
import io.udfdispatch.cli.Terminal.Result;
import io.udfdispatch.cli.TerminalCase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Every run here also proves, through {@link Terminal}, that it leaves nothing behind. */
class FailureIT extends TerminalCase {
  private static final String SLEEP =
      "System.out.println(\"asleep\"); Thread.sleep(600_000); return batch;";

  private Path output;

  @BeforeEach
  void writeAnOutput() throws IOException {
    output = terminal.write("out.parquet", "old");
  }

  @AfterEach
  void theOutputIsUntouched() {
    assertThat(output).hasContent("old");
  }

  private Result call(String body, String... options) throws IOException {
    terminal.writeFunction(body);
    List<String> words =
        new ArrayList<>(List.of("run", "F.java", "--input", TRIPS, "--output", "out.parquet"));
    words.addAll(List.of(options));
    return terminal.call(words.toArray(String[]::new));
  }

  private Process start(String body, String... options) throws IOException {
    terminal.writeFunction(body);
    ProcessBuilder command =
        terminal.command("run", "F.java", "--input", TRIPS, "--output", "out.parquet");
    command.command().addAll(List.of(options));
    command.command().addAll(0, Terminal.WITH_SIGNALS);
    return command.start();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          ``                                                   | Missing required subcommand
          run F.java --input t.csv --ouput x.csv               | Did you mean --output
          run F.java                                           | --input
          run --input t.csv                                    | Name a function
          run lib.jar --input t.csv                            | lib.jar:com.acme.F
          run G.java --input t.csv                             | G.java: there is no such file
          run F.java --input t.csv --batch-rows 0              | --batch-rows must be
          run F.java --input t.csv --timeout 5                 | with a unit
          run --spec worker.json --payload F.java --input t.csv | --payload-format is missing
          run F.java --input absent.csv --output out.parquet   | absent.csv: there is no such file
          run F.java --input ragged.csv --output out.parquet   | line 3 has 1 field
          run F.java --input t.csv --output out.xlsx           | must end in one of
          run F.java --input t.csv --output absent/out.csv     | Cannot write absent/out.csv
          run F.java --input t.csv --returns a                 | 'a bigint, b varchar'
          run F.java --input t.csv --spec t.csv                | t.csv
          run F.java --input t.csv --spec worker.json --dispatcher grpc-direct | pins the dispatcher sandbox
          """)
  void badInputGetsOneMessageAndExitCodeTwo(String arguments, String cause) throws Exception {
    terminal.writeFunction("return batch;");
    terminal.writeSpecification("\"dispatcher\": \"sandbox\"");
    terminal.write("t.csv", "a\n1\n");
    terminal.write("ragged.csv", "a,b\n1,2\n3\n");
    Result result = terminal.call(arguments.isEmpty() ? new String[0] : arguments.split(" "));
    result.failed(2, cause);
    assertThat(result.out()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "F.java --dispatcher absent, grpc-direct",
    "lib.jar:com.acme.Absent, com.acme.Absent"
  })
  void aSessionThatCannotStartWritesNothingToStdout(String function, String cause)
      throws Exception {
    terminal.writeFunction("return batch;");
    terminal.write("t.csv", "a\n1\n");
    try (var jar = new JarOutputStream(Files.newOutputStream(terminal.folder.resolve("lib.jar")))) {
      jar.putNextEntry(new JarEntry("empty"));
    }
    Result result = terminal.run(("run --input t.csv " + function).split(" "));
    result.failed(2, cause);
    assertThat(result.out()).isEmpty();
  }

  @Test
  void sourceThatDoesNotCompileIsBadInput() throws Exception {
    call("return absent;").failed(2, "F.java:5", "absent");
  }

  @Test
  void anExceptionMidwayShowsTheUsersFileAndLine() throws Exception {
    String body =
        "if (batch.getRowCount() < 5) throw new IllegalStateException(\"no luck\"); return batch;";
    call(body, "--batch-rows", "5").failed(1, "no luck", "F.java:5");
  }

  @Test
  void aResultThatIsNotAsDeclaredFails() throws Exception {
    call("return batch;", "--returns", "a bigint").failed(1, "\"a\"", "\"pickup\"");
  }

  @Test
  void aDeadWorkersLastWordsAreShownOnce() throws Exception {
    Result result =
        terminal.finish(
            start("System.err.println(\"farewell\"); Runtime.getRuntime().halt(3); return batch;"));
    result.failed(1, "code 3");
    assertThat(result.err()).containsOnlyOnce("farewell");
  }

  @Test
  void aStuckFunctionTimesOut() throws Exception {
    terminal.finish(start(SLEEP, "--timeout", "8s")).failed(1, "asleep", "gave no output for 8 s");
  }

  @ParameterizedTest
  @CsvSource({"INT, 130", "TERM, 143"})
  void aSignalEndsARunThatIsWriting(String signal, int exitCode) throws Exception {
    Process process =
        start("if (batch.getRowCount() == 5) return batch; " + SLEEP, "--batch-rows", "5");
    await().atMost(Duration.ofMinutes(1)).until(() -> terminal.errorsSoFar().contains("asleep"));
    List<ProcessHandle> workers = process.descendants().toList();

    new ProcessBuilder("sh", "-c", "kill -s " + signal + " " + process.pid()).start().waitFor();

    assertThat(terminal.finish(process)).isEqualTo(new Result(exitCode, "", "asleep\n"));
    assertThat(workers).isNotEmpty().noneMatch(ProcessHandle::isAlive);
  }

  @Test
  void aSignalEndsARunThatIsStillStarting() throws Exception {
    Process process = start(SLEEP);
    await()
        .pollInterval(Duration.ofMillis(10))
        .atMost(Duration.ofMinutes(1))
        .until(
            () -> terminal.folder.toFile().list((folder, name) -> name.startsWith(".")).length > 0);
    process.destroy();
    assertThat(terminal.finish(process).exitCode()).isEqualTo(143);
  }
}
