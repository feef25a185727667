package io.udfdispatch.supervisor.service;

import static io.udfdispatch.api.PoolStatus.State.IDLE;
import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.api.PoolStatus;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.spi.WorkerDispatcher;
import io.udfdispatch.spi.WorkerStream.Ending;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** One scope cannot hold every worker. The cap is 8, so the room of one worker is reserved. */
class ReserveTest extends SupervisorRig {
  private static final Duration WAIT = Duration.ofMinutes(1);

  @BeforeEach
  void setCap() {
    set("maxWorkers", 8);
  }

  private WorkerSpecification.Builder reusable() {
    return worker(SERVE).supportsReuse(true);
  }

  private static List<Client> hold(WorkerDispatcher dispatcher, String scope, int count) {
    List<Client> clients =
        Stream.generate(() -> new Client(dispatcher, scope)).limit(count).toList();
    clients.forEach(Client::awaitReady);
    return clients;
  }

  @Test
  void aScopeThatHasWorkersLeavesTheLastEighthToOthers() {
    WorkerDispatcher dispatcher = supervise(reusable());
    hold(dispatcher, "stuck", 7);

    Client greedy = new Client(dispatcher, "stuck");

    assertThat(workers(dispatcher)).hasSize(7);
    timer.advance(WAIT);
    assertThat(greedy.awaitFailure())
        .hasMessageContainingAll(
            "The host may have 8 workers (maxWorkers), and has 7 busy",
            "7 by the scope stuck",
            "Room for 1 worker is kept");
    use(dispatcher, "other");
  }

  @Test
  void twoScopesTogetherLeaveItToo() {
    WorkerDispatcher dispatcher = supervise(reusable());
    List<Client> first = hold(dispatcher, "a", 4);
    hold(dispatcher, "b", 3);

    Client waiting = new Client(dispatcher, "b");

    assertThat(workers(dispatcher)).hasSize(7);
    first.get(0).close(Ending.CLEAN);
    waiting.awaitReady();
  }

  @Test
  void aScopeCannotReachItThroughItsOwnIdleWorkers() {
    WorkerDispatcher other = supervisor.supervise(reusable().build(), new FileConnector());
    use(other, "a");
    hold(supervise(reusable()), "a", 7);

    Client greedy = new Client(other, "a");

    assertThat(greedy.ready).isNotDone();
    assertThat(states(other)).containsExactly(IDLE);
  }

  @Test
  void aBurstEvictsOnlyTheIdleWorkersThatItMayReplace() {
    WorkerDispatcher dispatcher = supervise(reusable());
    IntStream.range(0, 8).forEach(n -> use(dispatcher, "idle " + n));

    List<Client> burst = Stream.generate(() -> new Client(dispatcher, "a")).limit(8).toList();

    burst.subList(0, 7).forEach(Client::awaitReady);
    assertThat(states(dispatcher)).hasSize(8).containsOnlyOnce(IDLE);
  }

  @Test
  void aScopeStillFillsTheSharedWorkersThatItHas() {
    set("maxSessionsPerWorker", 2);
    WorkerDispatcher dispatcher = supervise(reusable().supportsConcurrentUdfs(true));

    hold(dispatcher, "a", 14);

    assertThat(workers(dispatcher)).hasSize(7);
  }

  @Test
  void aSpecificationsOwnCapHasAReserveToo() {
    set("maxWorkers", 64);
    WorkerDispatcher dispatcher = supervise(reusable().property("pool.maxWorkers", "8"));
    hold(dispatcher, "a", 7);

    new Client(dispatcher, "a");

    assertThat(workers(dispatcher)).hasSize(7);
  }

  @Test
  void aSpecificationCannotLiftTheHostsReserve() {
    WorkerDispatcher dispatcher = supervise(reusable().property("pool.maxWorkersPerScope", "8"));
    hold(dispatcher, "a", 7);

    new Client(dispatcher, "a");

    assertThat(workers(dispatcher)).hasSize(7);
  }

  @Test
  void theDefaultScopeGetsEveryWorker() {
    WorkerDispatcher dispatcher = supervise(reusable());

    List<Client> clients = Stream.generate(() -> new Client(dispatcher)).limit(8).toList();

    assertThat(clients).map(client -> client.awaitReady().pid()).doesNotHaveDuplicates();
  }

  @Test
  void theOperatorsCapOnScopesReplacesTheReserve() {
    set("maxWorkersPerScope", 8);

    assertThat(hold(supervise(reusable()), "a", 8)).map(Client::pid).doesNotHaveDuplicates();
  }

  @Test
  void theHoldersAreNamedToTheApplicationAndTheLogButNotToATenant() {
    WorkerDispatcher dispatcher = supervise(reusable());
    hold(dispatcher, "acme", 5);
    Stream.of("b", "c", "d").forEach(scope -> hold(dispatcher, scope, 1));
    PoolStatus.Worker ofAcme = workers(dispatcher).get(0);
    Client application = new Client(dispatcher);
    Client tenant = new Client(dispatcher, "tenant");

    List<String> log = logOf(() -> timer.advance(WAIT));

    assertThat(application.awaitFailure())
        .hasMessageContaining(
            "5 by the scope acme, 1 by the scope b, 1 by the scope c, and the rest by 1 other scope.");
    assertThat(tenant.awaitFailure())
        .hasMessageContaining("5 by the scope of worker " + ofAcme.id())
        .hasMessageNotContaining("acme");
    assertThat(log).anyMatch(line -> line.matches(".*scope tenant got no.*5 by the scope acme.*"));
  }
}
