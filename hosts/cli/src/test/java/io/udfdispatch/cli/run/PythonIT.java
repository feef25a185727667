package io.udfdispatch.cli.run;

import static io.udfdispatch.cli.Terminal.TRIPS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.udfdispatch.cli.Terminal;
import io.udfdispatch.cli.Terminal.Result;
import io.udfdispatch.cli.TerminalCase;
import io.udfdispatch.cli.TestTables;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Python functions through bin/udf, in the environment that bin/test makes active. */
@Tag("python")
class PythonIT extends TerminalCase {
  private static final String ENVIRONMENT = System.getenv("VIRTUAL_ENV");

  @BeforeAll
  static void requirePython() {
    assertThat(ENVIRONMENT)
        .as("VIRTUAL_ENV. Run bin/test, or pass -DexcludedGroups=python")
        .isNotNull();
  }

  @Test
  void thePandasExampleAddsItsColumn() throws Exception {
    String example = Terminal.CHECKOUT.resolve("examples/tips.py") + ":tip_percent";

    terminal.run("run", example, "--input", TRIPS, "--output", "out.parquet").succeeded();

    assertThat(TestTables.rows(terminal.folder.resolve("out.parquet")))
        .map(row -> row.substring(row.lastIndexOf('|') + 1))
        .containsExactly("20.0", "0.0", "25.0", "19.2", "15.0", "22.5", "null", "20.7");
  }

  @Test
  void parallelWorkersKeepTheOrderAndImportAModuleBesideTheFile() throws Exception {
    terminal.write("helper.py", "import os\nWHO = os.getpid()\n");
    terminal.write("f.py", "import helper\ndef f(n: int) -> str:\n  return f'{n} {helper.WHO}'\n");
    List<String> numbers = IntStream.range(0, 3000).mapToObj(String::valueOf).toList();
    terminal.write("t.csv", numbers.stream().collect(Collectors.joining("\n", "n\n", "\n")));

    Result result =
        terminal.run("run", "f.py", "--input", "t.csv", "--parallel", "3", "--batch-rows", "100");

    List<String[]> rows = result.succeeded().out().lines().skip(1).map(r -> r.split(" ")).toList();
    assertThat(rows).map(row -> row[0]).isEqualTo(numbers);
    assertThat(rows.stream().map(row -> row[1]).distinct()).hasSize(3);
  }

  @Test
  void stringViewsAreValidArrowAfterACut() throws Exception {
    terminal.write(
        "make.py",
        """
        import pyarrow as pa
        def make(batch):
            words = [None if n % 7 == 0 else "x" * (n % 20) for n in range(500)]
            views = pa.array(words, pa.string_view())
            return pa.table({"s": views, "t": pa.StructArray.from_arrays([views], ["s"])})
        def validate(batch):
            batch.validate(full=True)
            return batch
        """);
    terminal.run("run", "make.py:make", "--input", TRIPS, "--output", "t.arrows").succeeded();

    Result result =
        terminal.run("run", "make.py:validate", "--input", "t.arrows", "--batch-rows", "16");

    assertThat(result.succeeded().err()).startsWith("500 rows");
  }

  @Test
  void anErrorShowsTheUsersFramesAndNoneOfOurs() throws Exception {
    terminal.write("f.py", "def f(batch):\n  print('so far')\n  raise ValueError('no good')\n");

    Result result = terminal.run("run", "f.py:f", "--input", TRIPS);

    result.failed(1, "so far", "f.py\", line 3, in f", "ValueError: no good");
    assertThat(result.err()).doesNotContain("udfdispatch/");
  }

  @Test
  void aSegfaultNamesTheSignalAndThePythonFrame() throws Exception {
    terminal.write("f.py", "import ctypes\ndef f(batch):\n  ctypes.string_at(0)\n");

    terminal.run("run", "f.py", "--input", TRIPS).failed(1, "SIGSEGV", "f.py\", line 3 in f");
  }

  @Test
  void aTimeOutShowsWhereTheFunctionIs() throws Exception {
    terminal.write("f.py", "import time\ndef f(batch):\n  time.sleep(600)\n");

    terminal
        .run("run", "f.py", "--input", TRIPS, "--timeout", "3s")
        .failed(1, "timed out", "f.py\", line 3, in f");
  }

  @Test
  void aWorkerOverItsMemoryIsKilled() throws Exception {
    terminal.write(
        "f.py", "import time\ndef f(batch):\n  kept = b'x' * (700 << 20)\n  time.sleep(200)\n");

    terminal
        .run("run", "f.py", "--input", TRIPS, "--memory", "0.5g")
        .failed(1, "over its cap of 512 MiB");
  }

  @Test
  void aCleanEnvironmentHasNoneOfTheUsersVariables() throws Exception {
    terminal.write(
        "f.py", "import os\ndef f(fare: float) -> str:\n  return os.getenv('UDF_HOME', 'unset')\n");

    assertThat(terminal.run("run", "f.py", "--input", TRIPS, "--clean-env").succeeded().out())
        .startsWith("f\nunset\n");
  }

  @Test
  void theNextRunRemovesWhatAKilledOneLeft() throws Exception {
    terminal.write("f.py", "import time\ndef f(batch):\n  print('inside')\n  time.sleep(200)\n");
    terminal.write("g.py", "def f(batch): return batch");
    Process killed =
        terminal.command("run", "f.py", "--input", TRIPS, "--output", "out.csv").start();
    try {
      await().atMost(Duration.ofMinutes(2)).until(() -> terminal.errorsSoFar().contains("inside"));
    } finally {
      killed.destroyForcibly().waitFor(1, TimeUnit.MINUTES);
    }
    assertThat(Terminal.namesIn(terminal.folder)).anyMatch(name -> name.startsWith(".udf-"));

    // This insists that no temp file or hidden file is left.
    terminal.run("run", "g.py", "--input", TRIPS, "--output", "out.csv").succeeded();
  }

  @Test
  void theConfiguredInterpreterRunsThoughAWrongOneIsFirstOnThePath() throws Exception {
    terminal.write("f.py", "def f(batch): return batch");
    for (String name : List.of("python", "python3")) {
      Path wrong = terminal.write(name, "#!/bin/sh\necho the wrong one; exit 1\n");
      Files.setPosixFilePermissions(wrong, PosixFilePermissions.fromString("rwx------"));
    }
    ProcessBuilder command =
        terminal.command("run", "f.py", "--input", TRIPS, "--python", ENVIRONMENT);
    command.environment().remove("VIRTUAL_ENV");
    command.environment().merge("PATH", terminal.folder + ":", (path, first) -> first + path);

    assertThat(terminal.finish(command.start()).succeeded().out()).hasLineCount(9);
  }

  @Test
  void thePythonWorkerKeepsEveryRule() throws Exception {
    terminal.write("f.py", "def f(batch): return batch");

    // The command's own specification leaves out concurrent sessions, which would skip their rules.
    terminal.write(
        "worker.json",
        """
        { "capabilities": { "supportedDataFormats": ["ARROW"],
                            "supportedCommunicationPatterns": ["BIDIRECTIONAL_STREAMING"],
                            "supportsReuse": true, "supportsConcurrentUdfs": true },
          "direct": { "runner": { "command": ["%s/bin/python", "%s/workers/python/udf_worker.py"] },
                      "properties": { "connection": { "tcp": {} } } } }
        """
            .formatted(ENVIRONMENT, Terminal.HOME));

    Result result = terminal.run("check", "f.py", "--spec", "worker.json", "--timeout", "60s");

    // Not every machine has ::1.
    assertThat(result.out().lines())
        .as(result.out() + result.err())
        .allMatch(line -> line.matches("(PASS|SKIP +SHOULD +tcp-ipv6) .*"));
    assertThat(result.succeeded().err())
        .matches("\\d\\d passed, 0 failed, 0 warned, [01] skipped\n");
  }
}
