package io.udfdispatch.itests.lifetime;

import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.api.PoolStatus;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.fixtures.Census;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DeathsIT extends OnPlatform {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ctypes.string_at(0)                         | WORKER_DIED | was killed by SIGSEGV
          os.abort()                                  | WORKER_DIED | was killed by SIGABRT
          os._exit(3)                                 | WORKER_DIED | exited with code 3
          os.system(f'kill -KILL {os.getpid()}')      | WORKER_DIED | was killed by SIGKILL (exit status 137). The host did not send it
          kept = b'x' * (600 << 20); time.sleep(600)  | LIMIT       | over its cap of 400 MiB
          """)
  void eachDeathHasItsOwnMessageAndTheNextCallWorks(String deed, Kind kind, String words) {
    settings.set("maxWorkerBytes", 400 << 20);

    UdfException failure = failure(() -> run("print('last words')\n" + deed));

    assertThat(failure.kind()).isEqualTo(kind);
    assertThat(failure.summary()).startsWith("The worker running f ").contains(words);
    assertThat(failure.lastOutput()).contains("last words");
    assertThat(run(ECHO)).containsExactly(7L);
  }

  @Test
  void theMemoryCapCountsChildrenAndThePagesThatTheyShareOnce() {
    settings.set("maxWorkerBytes", 500 << 20);
    String forks =
        "for _ in range(4):\n  if os.fork() == 0:\n    %s; time.sleep(600)\ntime.sleep(%d)\n"
            + ECHO;

    // Without /proc, the system does not say which pages are shared.
    int shared = Files.exists(Path.of("/proc/self")) ? 200 : 0;
    assertThat(run("kept = b'x' * (" + shared + " << 20)\n" + forks.formatted("pass", 2)))
        .containsExactly(7L);
    assertThat(failure(() -> run(forks.formatted("own = b'x' * (200 << 20)", 600))))
        .hasMessageContaining("with its children, over its cap of 500 MiB");
  }

  @Test
  void aWorkerUnderItsCapMayStartSubprocesses() {
    settings.set("maxWorkerBytes", 500 << 20);
    String body =
        """
        kept, end = b'x' * (280 << 20), time.monotonic() + 10
        while time.monotonic() < end:
            subprocess.run(['true'])
        return batch
        """;

    assertThat(run(body)).containsExactly(7L);
  }

  @ParameterizedTest
  @CsvSource({"sys.exit(4), SystemExit", "raise KeyboardInterrupt, KeyboardInterrupt"})
  void anExitInPythonIsTheFunctionsErrorAndCostsNoWorker(String deed, String errorClass) {
    List<Long> worker = run(PID);

    assertThat(failure(() -> run(deed)).errorClass()).contains(errorClass);
    assertThat(run(PID)).isEqualTo(worker);
  }

  @Test
  void systemExitInJavaIsOneNamedError() {
    UdfException failure =
        failure(() -> run(Workers.java(), A, java("System.exit(4); return batch;")));

    assertThat(failure)
        .hasMessageContaining("running F.java exited with code 4")
        .hasNoSuppressedExceptions();
  }

  @Test
  void theCallAfterAnIdleWorkerIsKilledGetsAFreshOne() {
    Set<Long> workers = new HashSet<>();

    for (int i = 0; i < 8; i++) {
      long pid = run(PID).get(0);
      workers.add(pid);
      ProcessHandle.of(pid).orElseThrow().destroyForcibly();
    }

    assertThat(workers).hasSize(8);
  }

  @Test
  void theRestartsOfAWorkerThatAlwaysDiesBackOffAndTheStatusSaysSo() {
    for (int i = 0; i < 4; i++) {
      assertThat(failure(() -> run("os._exit(3)")).exitCode()).hasValue(3);
    }

    PoolStatus pool = manager().snapshot().dispatchers().get(0).pool().orElseThrow();
    assertThat(pool.backOffs()).hasSize(1);
    assertThat(pool.backOffs().get(0).failures()).isEqualTo(4);
    assertThat(pool.backOffs().get(0).lastFailure()).hasMessageContaining("exited with code 3");
  }

  @Test
  void noChildOfAFunctionOutlivesItsWorker() {
    String source =
        """
            plain = subprocess.Popen(["sleep", "600"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            deaf = subprocess.Popen(["sh", "-c", "trap '' TERM; echo; exec sleep 600"], stdout=subprocess.PIPE)
            deaf.stdout.readline()
            holding = subprocess.Popen(["sleep", "600"])
            daemon = subprocess.run(["sh", "-c", "sleep 600 >/dev/null & echo $!"], stdout=subprocess.PIPE, start_new_session=True)
            for pid in (plain.pid, deaf.pid, holding.pid, int(daemon.stdout)):
                os.kill(pid, 0)
                print(pid)
            os._exit(3)
            """;

    UdfException death = failure(() -> run(source));

    assertThat(death.exitCode()).hasValue(3);
    List<Long> children = death.lastOutput().lines().map(String::strip).map(Long::valueOf).toList();
    assertThat(children).hasSize(4);
    eventually(() -> assertThat(children).noneMatch(Census::isRunning));
  }
}
