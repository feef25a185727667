package io.udfdispatch.supervisor.service;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.udfdispatch.api.Command;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.fixtures.Background;
import io.udfdispatch.fixtures.Census;
import io.udfdispatch.fixtures.ManualTimer;
import io.udfdispatch.spi.WorkerDispatcher;
import io.udfdispatch.supervisor.worker.WorkerLimits;
import io.udfdispatch.support.Threads;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/**
 * A supervisor of real shell processes, on a manual clock. After each test it is stopped, and must
 * have left no process, thread or file.
 */
abstract class SupervisorRig {
  static final Duration START = Duration.ofSeconds(10);
  static final Duration COMMAND = Duration.ofMinutes(10);
  static final Duration HEARTBEAT = Duration.ofSeconds(7);

  /** A script gets {@code --id ID --connection PATH} as $1 to $4. */
  static final String READY = "echo $$ > \"$4\"; ";

  static final String SERVE = READY + "exec sleep 600";

  @TempDir Path folder;
  Path sockets;
  final ManualTimer timer = new ManualTimer();
  final FileConnector connector = new FileConnector();
  private final Threads threads = new Threads("test");
  ProcessSupervisor supervisor;

  @BeforeEach
  void start() throws IOException {
    // Not under the JUnit folder, whose path may be too long for a socket.
    sockets = Files.createTempDirectory(Path.of("/tmp"), "s");
    supervisor = new ProcessSupervisor(settings(sockets.toString()), threads, timer);
  }

  static SupervisorSettings settings(String... socketFolders) {
    return settings(Duration.ofMillis(300), socketFolders);
  }

  static SupervisorSettings settings(Duration shutdown, String... socketFolders) {
    return new SupervisorSettings(
        COMMAND,
        new WorkerLimits(
            START,
            shutdown,
            Duration.ofSeconds(5),
            Duration.ofSeconds(30),
            HEARTBEAT,
            HEARTBEAT.multipliedBy(3),
            List.of(socketFolders)));
  }

  @AfterEach
  void stopClean() throws IOException {
    Background.run(supervisor::stop).get();
    assertThat(threads.awaitEnd(Duration.ofSeconds(30))).isEmpty();
    assertNothingLeft();
    assertThat(Census.threads()).isEmpty();
    assertThat(connector.closedBeforeALink).isFalse();
    assertThat(connector.links).allMatch(link -> link.closes.get() == 1);
    Files.delete(sockets);
  }

  void assertNothingLeft() {
    assertThat(Census.processes()).isEmpty();
    assertThat(sockets).isEmptyDirectory();
  }

  /** Runs in the test's folder. */
  Command shell(String script) {
    return Command.of("sh", "-c", "cd \"$FOLDER\"; " + script, "sh")
        .withEnvironment(Map.of("FOLDER", folder.toString()));
  }

  WorkerSpecification.Builder worker(String script) {
    return WorkerSpecification.builder().runner(shell(script));
  }

  WorkerDispatcher supervise(WorkerSpecification.Builder specification) {
    return supervisor.supervise(specification.build(), connector);
  }

  Client open(WorkerSpecification.Builder specification) {
    return new Client(supervise(specification));
  }

  /** Waits for a time-out to be set, then lets it pass. */
  void expire(Duration timeout) {
    await().until(() -> timer.pending().contains(timeout));
    timer.advance(timeout);
  }

  /** The lines that scripts have written to a file. */
  List<String> lines(String file) {
    try {
      return Files.exists(folder.resolve(file))
          ? Files.readAllLines(folder.resolve(file))
          : List.of();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  String awaitLine(String file) {
    await().atMost(Duration.ofSeconds(60)).until(() -> !lines(file).isEmpty());
    return lines(file).get(0);
  }

  void touch(String file) {
    try {
      Files.createFile(folder.resolve(file));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Shell that waits until a test has touched the file. */
  static String until(String file) {
    return "while [ ! -e " + file + " ]; do sleep 0.02; done; ";
  }
}
