package io.udfdispatch.itests.lifetime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.udfdispatch.api.Command;
import io.udfdispatch.api.DispatcherManager;
import io.udfdispatch.api.Udf;
import io.udfdispatch.api.WorkerSession;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.embedded.Platform;
import io.udfdispatch.fixtures.Background;
import io.udfdispatch.fixtures.Census;
import io.udfdispatch.fixtures.Numbers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class KilledHostIT extends OnPlatform {
  /** No time-out of a host may pass during the test. */
  private static final Duration LIFE = Duration.ofMinutes(5);

  private final List<Process> hosts = new ArrayList<>();

  /** Has processes in every state, says so, and waits. */
  public static void main(String[] arguments) throws Exception {
    Path folder = Path.of(arguments[0]);
    DispatcherManager manager =
        Platform.builder()
            .set("socketDirectory", System.getProperty("java.io.tmpdir"))
            .set("maxSpecificationTimeoutMillis", LIFE.toMillis())
            .set("workerIdleMillis", LIFE.toMillis())
            .set("hungAfterMillis", LIFE.toMillis())
            .set("drainTimeMillis", 0)
            .start()
            .manager();
    Udf echo = python(ECHO).build();
    Udf stuck =
        python(
                "subprocess.Popen(['sleep', '600'], start_new_session=True)\nopen('%s/busy', 'w')\nctypes.PyDLL(None).sleep(600)"
                    .formatted(folder))
            .build();
    WorkerSpecification python = Workers.python().build();
    Background.call(() -> drain(manager.open(python, A, echo), new Numbers(0, 1, 1))).get();
    WorkerSession inJava =
        Background.call(
                () -> manager.open(Workers.java().build(), A, java("return batch;").build()))
            .get();
    WorkerSession busy = Background.call(() -> manager.open(python, B, stuck)).get();
    Background.call(() -> drain(busy, new Numbers(0, 1, 1)));
    String deaf = "trap '' TERM HUP; sleep 600 & : > " + folder + "/$0; wait";
    var starting =
        Workers.python()
            .runner(Command.of("sh", "-c", deaf, "starting"))
            .initializationTimeout(LIFE)
            .build();
    var installing =
        Workers.python().installation(Command.of("sh", "-c", deaf, "installing")).build();
    Background.call(() -> manager.open(starting, A, echo));
    Background.call(() -> manager.open(installing, A, echo));
    eventually(
        () ->
            assertThat(Stream.of("busy", "starting", "installing").map(folder::resolve))
                .allMatch(Files::exists));
    assertThat(drain(inJava, new Numbers(7, 1, 1))).containsExactly(7L);
    System.out.println("ready");
    Thread.sleep(LIFE.toMillis());
  }

  private Process startHost(String name) throws IOException {
    Path notes = Files.createDirectory(folder.resolve(name + "-notes"));
    Process host =
        host(name, KilledHostIT.class, List.of("-Djava.io.tmpdir=" + sockets), notes.toString())
            .start();
    hosts.add(host);
    eventually(() -> assertThat(folder.resolve(name)).content().contains("ready\n"));
    return host;
  }

  @AfterEach
  void stopHosts() throws InterruptedException {
    for (Process host : hosts) {
      host.destroy();
      if (!host.waitFor(1, TimeUnit.MINUTES)) {
        host.destroyForcibly();
      }
    }
  }

  private List<Path> files() throws IOException {
    try (Stream<Path> files = Files.list(sockets)) {
      return files.toList();
    }
  }

  @Test
  void allOfAKilledHostsProcessesGoAndTheNextHostRemovesItsFilesButNotALiveHosts()
      throws IOException {
    Process living = startHost("living");
    List<Path> livingFiles = files();
    Process doomed = startHost("doomed");
    List<Long> spared = living.descendants().map(ProcessHandle::pid).toList();
    List<Long> processes = doomed.descendants().map(ProcessHandle::pid).toList();
    // The watchdog, three workers and one's child, and two scripts with a child each.
    assertThat(processes).hasSize(9);

    doomed.destroyForcibly();

    await()
        .atMost(Duration.ofSeconds(5))
        .until(() -> processes.stream().noneMatch(Census::isRunning));
    assertThat(files()).hasSizeGreaterThanOrEqualTo(2 * livingFiles.size());
    manager();
    eventually(() -> assertThat(files()).containsExactlyInAnyOrderElementsOf(livingFiles));
    assertThat(spared).allMatch(Census::isRunning);
  }
}
