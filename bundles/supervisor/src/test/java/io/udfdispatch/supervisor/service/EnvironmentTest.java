package io.udfdispatch.supervisor.service;

import static io.udfdispatch.fixtures.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.api.Command;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.fixtures.Background;
import io.udfdispatch.fixtures.Census;
import io.udfdispatch.spi.WorkerDispatcher;
import io.udfdispatch.spi.WorkerStream.Ending;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class EnvironmentTest extends SupervisorRig {
  private Command step(String name, String rest) {
    return shell("echo " + name + " \"$@\" >> log; " + rest);
  }

  private WorkerSpecification.Builder installing(String rest) {
    return worker("echo worker >> log; " + SERVE)
        .installation(step("install", rest))
        .cleanup(step("clean", ""));
  }

  @Test
  void aVerificationThatPassesSkipsTheInstallationAndGetsNoFlags() {
    open(installing("").verification(step("verify", "exit 0"))).awaitReady();

    assertThat(lines("log")).containsExactly("verify", "worker");
  }

  @Test
  void aVerificationThatFailsLeadsToTheInstallation() {
    open(installing("").verification(step("verify", "exit 1"))).awaitReady();

    assertThat(lines("log")).containsExactly("verify", "install", "worker");
  }

  @Test
  void aVerificationWhoseProgramIsNotInstalledYetLeadsToTheInstallation() {
    open(installing("").verification(Command.of(folder + "/env/bin/python"))).awaitReady();

    assertThat(lines("log")).containsExactly("install", "worker");
  }

  @Test
  void withoutAVerificationTheInstallationRunsOnceUnderARace() {
    WorkerDispatcher dispatcher = supervise(installing(until("go")));
    List<Client> clients = Stream.generate(() -> new Client(dispatcher)).limit(6).toList();
    awaitLine("log");

    touch("go");
    clients.forEach(Client::awaitReady);
    new Client(dispatcher).awaitReady();

    assertThat(lines("log")).hasSize(8).startsWith("install").containsOnlyOnce("install");
  }

  @Test
  void anEnvironmentThatIsHandedOverWaitsAWhileForItsNextUser() {
    Duration patience = Duration.ofSeconds(40);
    for (int version = 0; version < 3; version++) {
      timer.advance(patience.minusSeconds(1));
      WorkerDispatcher dispatcher = supervise(installing(""));
      new Client(dispatcher).awaitReady();
      dispatcher.handOver(patience);
    }
    assertThat(lines("log")).containsExactly("install", "worker", "worker", "worker");

    timer.advance(patience);
    await().until(() -> lines("log").contains("clean"));
  }

  @Test
  void stoppingCleansUpWhatWasHandedOver() {
    WorkerDispatcher dispatcher = supervise(installing(""));
    new Client(dispatcher).awaitReady();
    dispatcher.handOver(Duration.ofSeconds(40));

    supervisor.stop();

    assertThat(lines("log")).containsExactly("install", "worker", "clean");
  }

  @Test
  void aFailedInstallationIsReportedAndStillCleanedUp() {
    WorkerDispatcher dispatcher = supervise(installing("echo no disk; exit 9"));

    UdfException failure = new Client(dispatcher).awaitFailure();
    dispatcher.close();

    assertThat(failure.kind()).isEqualTo(Kind.ENVIRONMENT);
    assertThat(failure.summary()).contains("installation (sh -c", "exited with code 9");
    assertThat(failure.lastOutput()).isEqualTo("no disk");
    assertThat(lines("log")).containsExactly("install", "clean");
  }

  @Test
  void aFailedInstallationIsRememberedForAWhileAndThenTriedAgain() {
    WorkerDispatcher dispatcher = supervise(installing("echo no disk; [ -e repaired ]"));
    new Client(dispatcher).awaitFailure();
    touch("repaired");

    timer.advance(Duration.ofSeconds(29));
    assertThat(new Client(dispatcher).awaitFailure())
        .hasMessageContainingAll("exited with code 1", "may begin in 1 s", "no disk");
    timer.advance(Duration.ofSeconds(1));
    new Client(dispatcher).awaitReady();

    assertThat(lines("log")).containsExactly("install", "install", "worker");
  }

  @Test
  void anEnvironmentThatHasVanishedIsInstalledAgainAfterAFailedStart() throws IOException {
    WorkerDispatcher dispatcher =
        supervise(
            worker("[ -e built ] || exit 1; " + SERVE)
                .verification(shell("[ -e built ]"))
                .installation(shell(": > built")));
    new Client(dispatcher).awaitReady();
    Files.delete(folder.resolve("built"));

    assertThat(new Client(dispatcher).awaitFailure().kind()).isEqualTo(Kind.WORKER_START);
    assertThat(new Client(dispatcher).awaitReady().ready).isDone();
  }

  @Test
  void aFailedInstallationIsRememberedAfterItsDispatcherHasClosed() {
    for (int client = 0; client < 3; client++) {
      try (WorkerDispatcher dispatcher =
          supervisor.supervise(installing("exit 1").build(), new FileConnector())) {
        assertThat(new Client(dispatcher).awaitFailure().kind()).isEqualTo(Kind.ENVIRONMENT);
      }
    }

    assertThat(lines("log")).containsExactly("install", "clean");
  }

  @Test
  void aNewInstallationEndsTheBackOffOfFailedStarts() {
    WorkerDispatcher dispatcher =
        supervise(
            worker("[ -e mended ] || exit 1; " + SERVE)
                .verification(shell("[ ! -e damaged ]"))
                .installation(shell("rm damaged; : > mended")));
    new Client(dispatcher).awaitFailure();
    new Client(dispatcher).awaitFailure();

    touch("damaged");

    assertThat(new Client(dispatcher).awaitReady().ready).isDone();
  }

  @Test
  void whatAnInstallationLeavesRunningEndsWithIt() {
    open(installing("sleep 600 & echo $! > child")).awaitReady();

    assertThat(Census.isRunning(Long.parseLong(awaitLine("child")))).isFalse();
  }

  @Test
  void anInstallationHoldsNoRoomUnderTheCap() {
    set("maxWorkers", 1);
    open(installing(until("never")));
    awaitLine("log");

    assertThat(open(worker(SERVE)).awaitReady().ready).isDone();
  }

  @Test
  void anInstallationThatTimesOutIsKilledAndNamesTheLimit() {
    Client client = open(installing("exec sleep 600"));
    awaitLine("log");

    expire(COMMAND);

    assertThat(client.awaitFailure()).hasMessageContaining("timed out after 10 min");
    assertNothingLeft();
  }

  @Test
  void cleanUpRunsOnceAtTheDispatchersCloseAndNotAtASessions() {
    WorkerDispatcher dispatcher = supervise(installing(""));
    new Client(dispatcher).awaitReady().close(Ending.BROKEN);
    await().untilAsserted(this::assertNothingLeft);
    assertThat(lines("log")).containsExactly("install", "worker");

    dispatcher.close();
    dispatcher.close();

    assertThat(lines("log")).containsExactly("install", "worker", "clean");
  }

  @Test
  void cleanUpRunsOnlyAfterTheWorkersAreGone() {
    String slowToLeave = "trap 'sleep 0.3; echo left >> log; exit' TERM; " + READY + until("never");
    WorkerDispatcher dispatcher = supervise(worker(slowToLeave).cleanup(step("clean", "")));
    new Client(dispatcher).awaitReady();

    dispatcher.close();

    assertThat(lines("log")).containsExactly("left", "clean");
  }

  @Test
  void closeStopsAnInstallationUnderWayAndThenCleansUp() {
    WorkerDispatcher dispatcher = supervise(installing("exec sleep 600"));
    Client client = new Client(dispatcher);
    awaitLine("log");

    dispatcher.close();

    assertThat(client.awaitFailure().kind()).isEqualTo(Kind.UNAVAILABLE);
    assertThat(lines("log")).containsExactly("install", "clean");
    assertNothingLeft();
  }

  @Test
  void anInstallationThatACloseStoppedIsNotHeldAgainstTheNextDispatcher() {
    WorkerSpecification.Builder specification = installing(until("go"));
    WorkerDispatcher first = supervisor.supervise(specification.build(), new FileConnector());
    new Client(first);
    awaitLine("log");
    first.close();
    touch("go");

    open(specification).awaitReady();

    assertThat(lines("log")).containsExactly("install", "clean", "install", "worker");
  }

  @Test
  void aDispatcherThatWasNeverUsedRunsNothing() {
    supervise(installing("")).close();

    assertThat(lines("log")).isEmpty();
  }

  @Test
  void aFailingCleanUpDoesNotFailTheClose() {
    WorkerDispatcher dispatcher = supervise(worker(SERVE).cleanup(shell("exit 1")));
    new Client(dispatcher).awaitReady();

    dispatcher.close();

    assertThat(connector.closes).hasValue(1);
  }

  @Test
  void dispatchersShareAnEnvironmentAndTheLastCleansUp() {
    WorkerDispatcher first = supervisor.supervise(installing("").build(), new FileConnector());
    WorkerDispatcher second = supervise(installing("").property("acme.team", "other"));
    new Client(first).awaitReady();
    new Client(second).awaitReady();

    first.close();
    assertThat(lines("log")).containsExactly("install", "worker", "worker");
    second.close();

    assertThat(lines("log")).endsWith("worker", "clean");
  }

  @Test
  void aNewInstallationWaitsForTheCleanUpBeforeIt() {
    var specification = installing("").cleanup(step("clean", until("go") + "echo done >> log"));
    WorkerDispatcher old = supervisor.supervise(specification.build(), new FileConnector());
    new Client(old).awaitReady();
    var close = Background.run(old::close);
    await().until(() -> lines("log").contains("clean"));

    Client client = open(specification);
    await().during(Duration.ofMillis(200)).until(() -> lines("log").size() == 3);
    touch("go");

    client.awaitReady();
    close.get();
    assertThat(lines("log"))
        .containsExactly("install", "worker", "clean", "done", "install", "worker");
  }
}
