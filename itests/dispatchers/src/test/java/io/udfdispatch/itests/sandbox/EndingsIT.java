package io.udfdispatch.itests.sandbox;

import static io.udfdispatch.itests.sandbox.Guest.PYTHON;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.udfdispatch.api.Command;
import io.udfdispatch.api.Udf;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.embedded.Platform;
import io.udfdispatch.fixtures.Census;
import io.udfdispatch.fixtures.ChildJvm;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The supervisor's promises hold through bubblewrap. */
@Tag("python")
class EndingsIT extends SandboxCase {
  private static final Duration PATIENCE = Duration.ofSeconds(90);

  /** A grandchild that is orphaned, in a session of its own, without variables, and deaf. */
  private static final Udf.Builder LEAVES_A_DAEMON =
      PYTHON.function(
          """
          script = "trap '' TERM HUP; /bin/sleep 600 >/dev/null 2>&1 &"
          subprocess.run(["/bin/sh", "-c", script], env={}, start_new_session=True, check=True)
          return batch
          """);

  /** Has an idle worker with a daemon, says so, and waits. */
  public static void main(String[] arguments) throws InterruptedException {
    run(Platform.start().manager(), PYTHON.confined(), LEAVES_A_DAEMON);
    System.out.println("ready");
    Thread.sleep(PATIENCE.toMillis());
  }

  private static List<Long> processesWithDaemon(ProcessHandle ancestor) {
    await()
        .atMost(PATIENCE)
        .until(
            () ->
                ancestor
                    .descendants()
                    .anyMatch(each -> each.info().commandLine().orElse("").endsWith("sleep 600")));
    return ancestor.descendants().map(ProcessHandle::pid).toList();
  }

  @Test
  void aDaemonIsGoneWhenThePlatformHasClosed() {
    run(PYTHON.confined(), LEAVES_A_DAEMON);
    List<Long> inside = processesWithDaemon(bubblewrap());

    stop();

    assertThat(inside).noneMatch(Census::isRunning);
  }

  @Test
  void aKilledHostTakesItsSandboxesWithIt() throws Exception {
    List<String> words = ChildJvm.words();
    words.addAll(List.of("-Djava.io.tmpdir=" + folder, "-cp"));
    words.addAll(List.of(System.getProperty("java.class.path"), EndingsIT.class.getName()));
    Path output = folder.resolve("output");
    Process host =
        new ProcessBuilder(words).redirectErrorStream(true).redirectOutput(output.toFile()).start();
    List<Long> processes;
    try {
      await().atMost(PATIENCE).untilAsserted(() -> assertThat(output).content().contains("ready"));
      processes = processesWithDaemon(host.toHandle());
    } finally {
      host.destroyForcibly().waitFor(1, TimeUnit.MINUTES);
    }

    await().atMost(PATIENCE).until(() -> processes.stream().noneMatch(Census::isRunning));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ctypes.string_at(0)                        | WORKER_DIED | was killed by SIGSEGV
          os._exit(3)                                | WORKER_DIED | exited with code 3
          kept = b'x' * (500 << 20); time.sleep(600) | LIMIT       | over its cap of 300 MiB
          """)
  void eachDeathKeepsItsOwnMessage(String deed, Kind kind, String words) {
    settings.set("maxWorkerBytes", 300 << 20);

    UdfException failure =
        failure(PYTHON.confined(), PYTHON.function("print('last words')\n" + deed));

    assertThat(failure.kind()).isEqualTo(kind);
    assertThat(failure.summary()).contains(words);
    assertThat(failure.lastOutput()).contains("last words");
  }

  @Test
  void aWorkerGetsItsGraceAfterSigterm() {
    String script =
        "trap 'sleep 0.3; echo tidied up >&2; exit' TERM; echo this is not a frame; while :; do sleep 1; done";

    UdfException failure =
        failure(
            PYTHON
                .confined()
                .runner(Command.of("sh", "-c", script))
                .gracefulTerminationTimeout(Duration.ofSeconds(30)),
            PYTHON.function("return batch"));

    assertThat(failure.lastOutput()).contains("tidied up");
  }

  @Test
  void aTimeOutShowsWhereTheFunctionIs() {
    run(PYTHON.confined(), PYTHON.function("return batch"));
    Udf.Builder stuck = PYTHON.function("time.sleep(600)").progressTimeout(Duration.ofSeconds(2));

    UdfException failure = failure(PYTHON.confined(), stuck);

    assertThat(failure.kind()).isEqualTo(Kind.TIMEOUT);
    assertThat(failure).hasMessageContaining("line 4");
  }
}
