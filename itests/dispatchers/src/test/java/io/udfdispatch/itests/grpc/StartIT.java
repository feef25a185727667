package io.udfdispatch.itests.grpc;

import static io.udfdispatch.itests.grpc.Scripts.FUNCTION;
import static io.udfdispatch.itests.grpc.Scripts.failure;
import static io.udfdispatch.itests.grpc.Scripts.udf;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.api.Command;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.api.WorkerSession;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.api.WorkerSpecification.Connection;
import io.udfdispatch.fixtures.Background;
import io.udfdispatch.fixtures.Census;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Launching a worker, and telling one that is ready from one that only looks it. */
class StartIT {
  private static final Duration BRIEF = Duration.ofMillis(500);

  @RegisterExtension final Rig rig = new Rig();

  @Test
  void parallelStartsGetDistinctWorkersInPrivateDirectories() throws IOException {
    List<Background<WorkerSession>> starts =
        Stream.generate(() -> Background.call(() -> rig.open("init echo"))).limit(3).toList();
    List<WorkerSession> sessions = starts.stream().map(Background::get).toList();

    assertThat(rig.pids()).hasSize(3).allMatch(Census::isRunning);
    assertThat(rig.sockets()).hasSize(3).doesNotHaveDuplicates();
    for (Path socket : rig.sockets()) {
      assertThat(Files.getPosixFilePermissions(socket.getParent()))
          .isEqualTo(PosixFilePermissions.fromString("rwx------"));
    }
    sessions.forEach(session -> Scripts.expect(session, Scripts.input(10), 10));
    sessions.forEach(WorkerSession::close);
    Rig.eventually(rig::assertNoWorkerLeft);
  }

  @Test
  void theHostAddsFourTokensAndNoShellReadsAny() {
    Command printsItsArguments =
        Command.of("sh", "-c", "printf '%s\\n' \"$@\"", "sh").withArguments(List.of("a b; $HOME"));

    UdfException failure = startFailure(WorkerSpecification.builder().runner(printsItsArguments));

    assertThat(failure.lastOutput())
        .matches("a b; \\$HOME\n--id\n[0-9a-f-]{36}\n--connection\n/.*/w\\.sock");
  }

  @Test
  void anImmediateExitReportsItsCodeAndOutput() {
    UdfException failure = startFailure(rig.shell("echo no module named x >&2; exit 42"));

    assertThat(failure.summary()).contains("exited with code 42 before it accepted a connection");
    assertThat(failure.lastOutput()).isEqualTo("no module named x");
  }

  @Test
  void aMissingProgramIsNamed() {
    Command missing = Command.of(rig.folder().resolve("absent").toString());

    assertThat(startFailure(WorkerSpecification.builder().runner(missing)).summary())
        .contains("there is no file " + missing);
  }

  @ParameterizedTest
  @EnumSource
  void aWorkerThatNeverBindsTimesOut(Connection connection) {
    WorkerSpecification.Builder sleeps =
        rig.shell("sleep 300").connection(connection).initializationTimeout(BRIEF);

    assertThat(startFailure(sleeps).summary()).contains("within 500 ms", "initializationTimeoutMs");
  }

  @Test
  void aPlainFileAtTheSocketsPathIsNotReadiness() {
    WorkerSpecification.Builder touches =
        rig.shell(": >\"$4\"; sleep 300").initializationTimeout(BRIEF);

    assertThat(startFailure(touches).summary()).contains("did not accept a connection");
  }

  @Test
  void aListenerThatNeverSpeaksHttp2IsNotReadiness() throws IOException {
    WorkerSpecification.Builder sleeps =
        rig.shell("sleep 300").initializationTimeout(Duration.ofSeconds(6));
    Background<UdfException> start = Background.call(() -> startFailure(sleeps));
    Rig.eventually(() -> assertThat(rig.sockets()).isNotEmpty());

    try (ServerSocketChannel listener = ServerSocketChannel.open(StandardProtocolFamily.UNIX)) {
      listener.bind(UnixDomainSocketAddress.of(rig.sockets().get(0)));
      try (SocketChannel accepted = Background.call(listener::accept).get()) {
        assertThat(start.get().summary()).contains("within 6 s");
        // Reading to the end also shows that the host has hung up.
        assertThat(Channels.newInputStream(accepted).readAllBytes())
            .startsWith("PRI * HTTP/2.0".getBytes(UTF_8));
      }
    }
  }

  /** A failed start is reported only once its process and directory are gone. */
  private UdfException startFailure(WorkerSpecification.Builder worker) {
    UdfException failure = failure(() -> rig.open(worker, udf("init")));
    assertThat(failure.kind()).isEqualTo(Kind.WORKER_START);
    assertThat(failure.summary()).contains(FUNCTION);
    rig.assertNoWorkerLeft();
    return failure;
  }
}
