package io.udfdispatch.itests.remote;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.udfdispatch.api.DispatcherManager;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.api.WorkerSession;
import io.udfdispatch.api.WorkerSpecification;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Workers that come and go, and addresses with none. */
class ConnectionIT extends OnPlatform {
  private long pidOfNext(WorkerSpecification.Builder workers) {
    return run(workers, A, Language.pid()).get(0);
  }

  private Set<Long> pidsOfNextFour(WorkerSpecification.Builder workers) {
    return Stream.generate(() -> pidOfNext(workers)).limit(4).collect(Collectors.toSet());
  }

  @Test
  void sessionsSpreadOverTheLivingAndComeBackToTheRestarted() throws Exception {
    ServingWorker first = serve();
    ServingWorker second = serve();
    var workers = at(first.address(), "unknown.test:1", second.address());
    second.close();

    assertThat(pidsOfNextFour(workers)).containsExactly(first.process().pid());

    second.restart();
    Set<Long> both = Set.of(first.process().pid(), second.process().pid());
    await()
        .atMost(Duration.ofSeconds(60))
        .untilAsserted(() -> assertThat(pidsOfNextFour(workers)).isEqualTo(both));

    first.process().destroy();
    assertThat(first.exitCode()).isZero();
    assertThat(pidsOfNextFour(workers)).containsExactly(second.process().pid());
  }

  @Test
  void failureGivesEachAddressItsOwnReason() throws Exception {
    ServingWorker gone = serve();
    gone.close();
    try (ServerSocket mute = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"))) {
      String silent = "127.0.0.1:" + mute.getLocalPort();
      var workers =
          at(gone.address(), "unknown.test:1", silent).property("remote.waitMillis", "8000");

      assertFails(Kind.TRANSPORT, true, () -> open(workers, A, ECHO))
          .contains(
              "No worker can be reached for echo.",
              "At " + gone.address() + ", nothing is listening.",
              "At unknown.test:1, the name is unknown.",
              "At " + silent + ", it does not answer.",
              "waited 8 s (remote.waitMillis)");
    }
  }

  @Test
  void sessionWaitsForAWorkerThatIsRestartingAndCanBeCancelledMeanwhile() throws Exception {
    ServingWorker worker = serve();
    worker.close();
    var workers = worker.specification().property("remote.waitMillis", "60000").build();
    DispatcherManager manager = platform.manager();
    var patient =
        CompletableFuture.supplyAsync(() -> finish(manager.open(workers, A, ECHO)), THREADS);
    var released = CompletableFuture.runAsync(() -> manager.open(workers, B, ECHO), THREADS);
    eventually(() -> assertThat(manager.snapshot().sessions()).hasSize(2));

    manager.release(B);
    assertThatThrownBy(released::join).hasMessageContaining("its scope b was released");
    worker.restart();

    assertThat(patient.join()).containsExactly(7L);
  }

  @ParameterizedTest
  @EnumSource
  void killedWorkerFailsItsSessionAndIsUsedAgainOnItsOldSocket(Language language) throws Exception {
    ServingWorker worker = serve(language, "unix:" + folder.resolve("s"));
    WorkerSession session = running(worker.specification(), language.echo());
    assertThatThrownBy(() -> serve(language, worker.address()))
        .hasMessageContainingAll("exited with 1", "the path is in use");

    worker.close();

    assertFails(Kind.TRANSPORT, true, () -> finish(session))
        .containsIgnoringCase("The worker at " + worker.address() + " went away while it ran echo");
    assertFails(
            Kind.TRANSPORT,
            true,
            () -> open(worker.specification().property("remote.waitMillis", BRIEFLY), A, ECHO))
        .contains("nothing is listening");
    worker.restart();
    assertThat(run(worker.specification(), A, language.echo())).containsExactly(7L);

    worker.process().destroy();
    assertThat(worker.exitCode()).isZero();
    assertThat(folder.resolve("s")).doesNotExist();
  }

  @ParameterizedTest
  @EnumSource
  void sigtermStopsTheListeningAndLetsOpenSessionsFinish(Language language) throws Exception {
    ServingWorker worker = serve(language, ServingWorker.ownPort(), "--grace-seconds", "600");
    WorkerSession session = running(worker.specification(), language.echo());

    worker.process().destroy();
    eventually(
        () ->
            assertThatThrownBy(() -> new Socket("127.0.0.1", portOf(worker.address())).close())
                .isInstanceOf(ConnectException.class));

    assertThat(finish(session)).containsExactly(7L);
    assertThat(worker.exitCode()).isZero();
    assertThat(worker.output()).hasLineCount(1);
  }

  @ParameterizedTest
  @EnumSource
  void sessionThatOutlastsTheGraceMayBeRetried(Language language) throws Exception {
    ServingWorker worker = serve(language, ServingWorker.ANY_PORT, "--grace-seconds", "0");
    WorkerSession session = running(worker.specification(), language.echo());

    worker.process().destroy();

    assertThat(worker.exitCode()).isZero();
    assertFails(Kind.TRANSPORT, true, () -> finish(session)).contains("went away");
  }

  @Test
  void frozenWorkerIsNoticed() throws Exception {
    ServingWorker worker = serve();
    WorkerSession session =
        running(worker.specification().property("remote.keepAliveMillis", "10000"), ECHO);

    Process kill = new ProcessBuilder("sh", "-c", "kill -STOP " + worker.process().pid()).start();
    assertThat(kill.waitFor()).isZero();

    assertFails(Kind.TRANSPORT, true, () -> finish(session))
        .contains(worker.address(), "fell silent while it ran echo");
  }

  @ParameterizedTest
  @EnumSource
  void wrongTokenIsRefusedUntilItsFileIsMended(Language language) throws Exception {
    ServingWorker worker = serve(language, ServingWorker.ANY_PORT);
    Path file = Files.writeString(folder.resolve("mine"), "hunter2");
    var workers =
        at("localhost:" + portOf(worker.address())).property("remote.tokenFile", file.toString());

    assertFails(Kind.WORKER, false, () -> run(workers, A, language.echo()))
        .contains(worker.address(), "refused this host's token", "remote.tokenFile")
        .doesNotContain("hunter2");

    Files.writeString(file, Files.readString(ServingWorker.tokenFile(folder)));
    assertThat(run(workers, A, language.echo())).containsExactly(7L);
  }

  @Test
  void workerThatWouldObeyShutdownIsNeverSentIt() throws Exception {
    Files.writeString(ServingWorker.tokenFile(folder), "any");
    Path socket = folder.resolve("s");
    List<String> flags = List.of("--id", "a", "--connection", socket.toString());
    Process worker = new ProcessBuilder(Language.PYTHON.command(flags)).start();
    try {
      var workers = at("unix:" + socket).property("remote.waitMillis", "60000");
      assertThat(pidOfNext(workers)).isEqualTo(worker.pid());
      platform.manager().release(A);
      platform.close();

      startPlatform();
      assertThat(pidOfNext(workers)).isEqualTo(worker.pid());
    } finally {
      worker.destroyForcibly().waitFor();
    }
  }

  @Test
  void specificationFileNeedsNoRunner() throws Exception {
    String json =
        """
        { "capabilities": { "supportedDataFormats": ["ARROW"], "supportsReuse": true,
                            "supportedCommunicationPatterns": ["BIDIRECTIONAL_STREAMING"] },
          "properties": { "worker": "remote", "remote.addresses": "%s", "remote.tokenFile": "%s" } }
        """
            .formatted(serve().address(), ServingWorker.tokenFile(folder));
    Path file = Files.writeString(folder.resolve("remote.json"), json);

    assertThat(run(platform.specificationReader().read(file).toBuilder(), A, ECHO))
        .containsExactly(7L);
  }
}
