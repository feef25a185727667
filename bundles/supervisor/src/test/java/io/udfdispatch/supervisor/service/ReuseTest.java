package io.udfdispatch.supervisor.service;

import static io.udfdispatch.api.PoolStatus.State.BUSY;
import static io.udfdispatch.api.PoolStatus.State.IDLE;
import static io.udfdispatch.api.PoolStatus.State.RETIRING;
import static io.udfdispatch.api.PoolStatus.State.SPARE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.udfdispatch.api.PoolStatus;
import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.spi.WorkerDispatcher;
import io.udfdispatch.spi.WorkerStream.Ending;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReuseTest extends SupervisorRig {
  private WorkerSpecification.Builder shared() {
    return pooled().supportsConcurrentUdfs(true);
  }

  @Test
  void aScopeGetsItsOwnWorkerBackAndNeverAnothers() {
    WorkerDispatcher dispatcher = supervise(pooled());

    long a = use(dispatcher, "a");
    long b = use(dispatcher, "b");

    assertThat(List.of(use(dispatcher, "a"), use(dispatcher, "b")))
        .containsExactly(a, b)
        .doesNotHaveDuplicates();
    assertThat(workers(dispatcher)).extracting(PoolStatus.Worker::uses).containsExactly(2L, 2L);
    assertThat(workers(dispatcher).get(0).pid()).hasValue(a);
  }

  @Test
  void aWorkerWithoutReuseRunsOneSession() {
    WorkerDispatcher dispatcher = supervise(pooled().supportsReuse(false));

    assertThat(use(dispatcher, "a")).isNotEqualTo(use(dispatcher, "a"));
    awaitStates(dispatcher);
  }

  @Test
  void onlyAWorkerWhoseStreamEndedCleanlyGoesBack() {
    WorkerDispatcher dispatcher = supervise(pooled());
    Client broken = new Client(dispatcher, "a").awaitReady();

    broken.close(Ending.BROKEN);

    assertThat(use(dispatcher, "a")).isNotEqualTo(broken.pid());
    awaitStates(dispatcher, IDLE);
  }

  @ParameterizedTest
  @CsvSource({"true, 2", "false, 5"})
  void sessionsShareAWorkerOnlyIfItCanAndUpToTheLimit(boolean concurrent, int workers) {
    set("maxSessionsPerWorker", 3);
    WorkerDispatcher dispatcher = supervise(pooled().supportsConcurrentUdfs(concurrent));

    List<Client> clients = Stream.generate(() -> new Client(dispatcher)).limit(5).toList();

    assertThat(clients.stream().map(client -> client.awaitReady().pid()).distinct())
        .hasSize(workers);
  }

  @Test
  void aSharedWorkerWithoutReuseTakesNoSessionAfterOneHasEnded() {
    WorkerDispatcher dispatcher = supervise(shared().supportsReuse(false));
    Client staying = new Client(dispatcher, "a").awaitReady();

    assertThat(use(dispatcher, "a")).isEqualTo(staying.pid());
    assertThat(use(dispatcher, "a")).isNotEqualTo(staying.pid());
  }

  @Test
  void aSharedWorkerThatIgnoresACancelServesItsOtherSessionsAndIsThenKilled() {
    WorkerDispatcher dispatcher = supervise(shared());
    Client other = new Client(dispatcher, "a").awaitReady();

    new Client(dispatcher, "a").awaitReady().close(Ending.BROKEN);

    assertThat(use(dispatcher, "a")).isNotEqualTo(other.pid());
    assertThat(states(dispatcher)).containsExactly(RETIRING, IDLE);
    assertThat(other.failed).isNotDone();
    other.close(Ending.CLEAN);
    awaitStates(dispatcher, IDLE);
    assertThat(other.calls.get(0).link.askedToShutDown).isFalse();
  }

  @Test
  void eachSessionOfASharedWorkerHearsOfItsDeath() {
    WorkerDispatcher dispatcher = supervise(shared());
    List<Client> clients = Stream.generate(() -> new Client(dispatcher)).limit(3).toList();
    clients.forEach(Client::awaitReady);
    clients.forEach(client -> client.calls.get(0).listener.onEvent(StaleWorkerTest.INITIALIZED));

    kill(clients.get(0).pid());

    assertThat(clients)
        .allSatisfy(client -> assertThat(client.awaitFailure().signal()).contains("SIGKILL"));
  }

  @Test
  void aStartGoesOnForTheSessionsThatStillWaitForIt() {
    WorkerDispatcher dispatcher =
        supervise(worker(until("go") + SERVE).supportsConcurrentUdfs(true));
    Client leaving = new Client(dispatcher);
    Client staying = new Client(dispatcher);

    leaving.close(Ending.BROKEN);
    touch("go");

    staying.awaitReady();
    assertThat(connector.links).hasSize(1);
  }

  @Test
  void anIdleWorkerRetiresAfterTheIdleTimeSinceItsLastUse() {
    WorkerDispatcher dispatcher = supervise(pooled());
    long pid = use(dispatcher, "a");
    timer.advance(Duration.ofSeconds(59));
    assertThat(use(dispatcher, "a")).isEqualTo(pid);
    timer.advance(Duration.ofSeconds(59));
    assertThat(states(dispatcher)).containsExactly(IDLE);

    timer.advance(Duration.ofSeconds(1));

    awaitStates(dispatcher);
    assertThat(connector.links.get(0).askedToShutDown).isTrue();
    assertNothingLeft();
    assertThat(timer.pending()).isEmpty();
  }

  @Test
  void theMostRecentlyUsedWorkerIsTakenSoThatASurplusRetires() {
    WorkerDispatcher dispatcher = supervise(pooled());
    Client older = new Client(dispatcher, "a").awaitReady();
    Client newer = new Client(dispatcher, "a").awaitReady();
    older.close(Ending.CLEAN);
    timer.advance(Duration.ofSeconds(1));
    newer.close(Ending.CLEAN);

    for (int i = 0; i < 7; i++) {
      timer.advance(Duration.ofSeconds(10));
      assertThat(use(dispatcher, "a")).isEqualTo(newer.pid());
    }

    awaitStates(dispatcher, IDLE);
  }

  @Test
  void anOldWorkerFinishesItsSessionAndThenRetires() {
    WorkerDispatcher dispatcher = supervise(pooled().property("pool.maxWorkerAgeMillis", "5000"));
    Client client = new Client(dispatcher, "a").awaitReady();

    timer.advance(Duration.ofSeconds(5));

    assertThat(states(dispatcher)).containsExactly(RETIRING);
    assertThat(client.failed).isNotDone();
    client.close(Ending.CLEAN);
    awaitStates(dispatcher);
  }

  @Test
  void aWorkerRetiresAfterItsLastUse() {
    WorkerDispatcher dispatcher = supervise(pooled().property("pool.maxWorkerUses", "3"));

    assertThat(Stream.generate(() -> use(dispatcher, "a")).limit(7).distinct()).hasSize(3);
  }

  @Test
  void releasingAScopeStopsItsWorkersAndNoOthers() {
    WorkerDispatcher dispatcher = supervise(pooled());
    Client busy = new Client(dispatcher, "a").awaitReady();
    use(dispatcher, "a");
    long other = use(dispatcher, "b");

    dispatcher.release(WorkerScope.named("a"));

    awaitStates(dispatcher, RETIRING, IDLE);
    busy.close(Ending.CLEAN);
    awaitStates(dispatcher, IDLE);
    assertThat(use(dispatcher, "b")).isEqualTo(other);
  }

  @Test
  void aNewScopeGetsASpareThatWasNeverUsedAndAnotherIsStartedSoonAfter() {
    WorkerDispatcher dispatcher = supervise(pooled().property("pool.spareWorkers", "1"));
    use(dispatcher, "a");
    awaitStates(dispatcher, IDLE, SPARE);
    PoolStatus.Worker spare = workers(dispatcher).get(1);
    assertThat(spare.uses()).isZero();

    Client client = new Client(dispatcher, "b");

    assertThat(client.ready).isDone();
    assertThat(spare.pid()).hasValue(client.pid());
    assertThat(states(dispatcher)).containsExactly(IDLE, BUSY);
    timer.advance(Duration.ofMillis(50));
    awaitStates(dispatcher, IDLE, BUSY, SPARE);
    timer.advance(Duration.ofMinutes(1));
    awaitStates(dispatcher, BUSY, SPARE);
  }

  @ParameterizedTest
  @CsvSource({
    "pool.maxWorker, 1, Unknown property \"pool.maxWorker\". Use one of pool.maxWorkers",
    "pool.maxWorkers, 0, at least 1",
    "pool.maxWorkerBytes, 2g, a whole number",
    "pool.inheritEnvironment, no, true or false"
  })
  void aWrongPropertyIsRefusedByName(String property, String value, String words) {
    assertThatThrownBy(() -> supervise(pooled().property(property, value)))
        .hasMessageContainingAll(property, words);
  }
}
