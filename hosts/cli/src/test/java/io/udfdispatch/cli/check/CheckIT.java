package io.udfdispatch.cli.check;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.udfdispatch.cli.Terminal;
import io.udfdispatch.cli.Terminal.Result;
import io.udfdispatch.cli.TerminalCase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class CheckIT extends TerminalCase {
  @Test
  void theJavaWorkerKeepsEveryRule() throws Exception {
    terminal.writeFunction("return batch;");

    Result result = terminal.run("check", "F.java", "--timeout", "60s");

    assertOnlyTcpIsSkipped(result);
    assertThat(result.err()).matches("\\d\\d passed, 0 failed, 0 warned, 2 skipped\n");
  }

  @Test
  void theJavaWorkerKeepsEveryRuleOverFrames() throws Exception {
    terminal.writeFunction(
        "if (batch.getRowCount() == 6) System.out.println(\"six\"); return batch;");

    Result result = terminal.run("check", "F.java", "--dispatcher", "process", "--timeout", "60s");

    assertFramesAreKept(result);
  }

  @Test
  @Tag("python")
  void thePythonWorkerKeepsEveryRuleOverFrames() throws Exception {
    terminal.write(
        "f.py", "def f(batch):\n  if batch.num_rows == 6: print('six')\n  return batch\n");
    String python = System.getenv("VIRTUAL_ENV") + "/bin/python";
    writeFramedWorker("", python, Terminal.HOME + "/workers/python/udf_worker.py");

    Result result = terminal.run("check", "f.py", "--spec", "worker.json", "--timeout", "60s");

    assertFramesAreKept(result);
  }

  @Test
  void aBannerOnStdoutIsShownInPlaceOfHello() throws Exception {
    terminal.writeFunction("return batch;");
    writeFramedWorker("", "sh", "-c", "echo Starting up; exec cat >/dev/null");

    Result result = checkBySpecification("--timeout", "60s");

    assertThat(result.exitCode()).as(result.err()).isEqualTo(1);
    assertThat(result.out())
        .containsSubsequence(
            "FAIL  MUST    echo",
            "sent:     HELLO",
            "expected: nothing but frames on stdout",
            "received: \"Starting up\\n\" where a frame should begin");
  }

  @Test
  void aSandboxedOrRemoteWorkerIsRefusedBeforeAnythingRuns() throws Exception {
    terminal.writeFunction("return batch;");
    String[] runner = {"sh", "-c", ": >'" + terminal.folder.resolve("ran") + "'"};

    writeFramedWorker(", \"dispatcher\": \"sandbox\"", runner);
    checkBySpecification().failed(2, "would run it unconfined", "without the pin");
    checkBySpecification("--dispatcher", "process").failed(2, "cannot override");
    writeFramedWorker(", \"worker\": \"remote\"", runner);
    checkBySpecification().failed(2, "worker=remote", "nothing to launch", "as the runner");

    assertThat(terminal.folder.resolve("ran")).doesNotExist();
  }

  @Test
  void aWorkerThatDiesFailsThatRuleAndIsRestartedOnTcp() throws Exception {
    terminal.writeFunction(
        """
        if (batch.getRowCount() == 500) {
          System.err.println("too many rows");
          Runtime.getRuntime().halt(3);
        }
        return batch;
        """);
    terminal.writeSpecification("");
    Path specification = terminal.folder.resolve("worker.json");
    Files.writeString(
        specification, Files.readString(specification).replace("unixDomainSocket", "tcp"));

    Result result = checkBySpecification("--rule", "order,tcp-token", "--timeout", "60s");

    assertThat(result.exitCode()).as(result.err()).isEqualTo(1);
    assertThat(result.out())
        .containsSubsequence(
            "PASS  MUST    echo",
            "FAIL  MUST    order",
            "sent:     Init, DataRequest x50, Finish",
            "expected: the rows that were sent",
            "received: InitResponse, gRPC status",
            "exited with code 3",
            "output:   too many rows",
            "PASS  SHOULD  tcp-token");
    assertThat(result.err()).endsWith("2 passed, 1 failed, 0 warned, 0 skipped\n");
  }

  @Test
  void aFunctionThatDoesNotCompileGivesOneMessage() throws Exception {
    terminal.writeFunction("return bach;");

    Result result = terminal.call("check", "F.java", "--timeout", "60s");

    result.failed(2, "F.java does not load", "F.java:5", "bach");
    assertThat(result.out()).isEmpty();
  }

  @Test
  void wrongUsageStartsNoWorker() throws Exception {
    terminal.writeFunction("return batch;");
    terminal.writeSpecification("\"dispatcher\": \"jail\"");

    terminal.call("check", "F.java", "--rule", "ordre").failed(2, "no rule 'ordre'");
    checkBySpecification().failed(2, "pinned to the dispatcher jail");
  }

  @Test
  void aSignalLeavesNothingBehindAndIsNoFinding() throws Exception {
    terminal.writeFunction("System.err.println(\"busy\"); Thread.sleep(600_000); return batch;");
    Process check = terminal.command("check", "F.java", "--timeout", "5min").start();
    try {
      await().atMost(Duration.ofSeconds(90)).until(() -> terminal.errorsSoFar().contains("busy"));
    } finally {
      check.destroy();
    }

    Result result = terminal.finish(check);

    assertThat(result).isEqualTo(new Result(143, "", "busy\n"));
  }

  private static void assertOnlyTcpIsSkipped(Result result) {
    assertThat(result.out().lines().filter(line -> !line.startsWith("PASS")))
        .as(result.out() + result.err())
        .hasSize(2)
        .allMatch(line -> line.matches("SKIP +SHOULD +tcp-.*"));
    result.succeeded();
  }

  /** The function's print has reached stderr, and no frame. */
  private static void assertFramesAreKept(Result result) {
    assertOnlyTcpIsSkipped(result);
    assertThat(result.out()).contains("credit-kept", "stdout-clean", "memory-full");
    assertThat(result.err()).contains("six\n").endsWith(" passed, 0 failed, 0 warned, 2 skipped\n");
  }

  private void writeFramedWorker(String moreProperties, String... command) throws IOException {
    terminal.write(
        "worker.json",
        """
        { "capabilities": { "supportsReuse": true, "supportsConcurrentUdfs": true,
                            "supportedCommunicationPatterns": ["BIDIRECTIONAL_STREAMING"],
                            "supportedDataFormats": ["ARROW"] },
          "direct": { "runner": { "command": ["%s"] } },
          "properties": { "transport": "stdio" %s } }
        """
            .formatted(String.join("\", \"", command), moreProperties));
  }

  private Result checkBySpecification(String... options) throws Exception {
    String command = "check --spec worker.json --payload F.java --payload-format java-source";
    return terminal.call(
        Stream.concat(Stream.of(command.split(" ")), Stream.of(options)).toArray(String[]::new));
  }
}
