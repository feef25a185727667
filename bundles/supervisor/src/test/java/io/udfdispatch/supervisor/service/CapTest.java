package io.udfdispatch.supervisor.service;

import static io.udfdispatch.api.PoolStatus.State.IDLE;
import static io.udfdispatch.api.PoolStatus.State.SPARE;
import static io.udfdispatch.api.PoolStatus.State.STOPPING;
import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.api.PoolStatus;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.fixtures.Background;
import io.udfdispatch.spi.WorkerDispatcher;
import io.udfdispatch.spi.WorkerStream.Ending;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CapTest extends SupervisorRig {
  private static final Duration WAIT = Duration.ofMinutes(1);

  @Test
  void aWaitingSessionGetsTheWorkerThatComesFree() {
    set("maxWorkers", 1);
    WorkerDispatcher dispatcher = supervise(pooled());
    Client first = new Client(dispatcher).awaitReady();
    Client second = new Client(dispatcher);
    assertThat(timer.pending()).contains(WAIT);

    first.close(Ending.CLEAN);

    assertThat(second.awaitReady().pid()).isEqualTo(first.pid());
    assertThat(timer.pending()).doesNotContain(WAIT);
  }

  @Test
  void theLongestIdleWorkerOfAnotherScopeAndDispatcherMakesRoom() {
    set("maxWorkers", 2);
    WorkerDispatcher other = supervisor.supervise(pooled().build(), new FileConnector());
    use(other, "old");
    timer.advance(Duration.ofSeconds(1));
    long recent = use(other, "recent");

    use(supervise(pooled()), "new");

    assertThat(workers(other))
        .singleElement()
        .satisfies(worker -> assertThat(worker.pid()).hasValue(recent));
  }

  @Test
  void aSpareMakesRoomBeforeAnIdleWorkerAndDoesNotComeBackWhileTheHostIsFull() {
    set("maxWorkers", 2);
    WorkerDispatcher other =
        supervisor.supervise(
            pooled().property("pool.spareWorkers", "5").build(), new FileConnector());
    use(other, "a");
    awaitStates(other, IDLE, SPARE);

    use(supervise(pooled()), "b");

    assertThat(states(other)).containsExactly(IDLE);
  }

  @Test
  void aWorkerCountsUntilItsProcessIsGone() {
    set("maxWorkers", 1);
    WorkerDispatcher dispatcher =
        supervise(
            worker("trap '' TERM; " + READY + until("go"))
                .gracefulTerminationTimeout(Duration.ofSeconds(30)));
    new Client(dispatcher).awaitReady().close(Ending.BROKEN);

    Client next = new Client(dispatcher);

    assertThat(states(dispatcher)).containsExactly(STOPPING);
    next.close(Ending.BROKEN);
    touch("go");
  }

  @ParameterizedTest
  @CsvSource({"maxWorkersPerScope, 1, false", "maxSessionsPerWorker, 8, true"})
  void aBurstEvictsNoMoreWorkersThanItCanUse(String setting, int value, boolean concurrent) {
    set("maxWorkers", 4);
    set(setting, value);
    set("shutdownTimeoutMillis", 60_000);
    WorkerDispatcher dispatcher =
        supervise(
            worker(READY + until("\"$4.bye\"") + until("go"))
                .supportsReuse(true)
                .supportsConcurrentUdfs(concurrent));
    IntStream.range(0, 4).forEach(n -> use(dispatcher, "idle " + n));

    List<Client> burst = Stream.generate(() -> new Client(dispatcher, "burst")).limit(4).toList();

    assertThat(states(dispatcher)).containsExactly(STOPPING, IDLE, IDLE, IDLE);
    touch("go");
    burst.forEach(client -> client.awaitReady().close(Ending.CLEAN));
    assertThat(states(dispatcher)).containsExactly(IDLE, IDLE, IDLE, IDLE);
  }

  @Test
  void aSessionDoesNotWaitOutASlowStopWhileAnotherWorkerIsIdle() {
    set("maxWorkers", 2);
    WorkerDispatcher slow =
        supervisor.supervise(
            worker("trap '' TERM; " + READY + until("go"))
                .gracefulTerminationTimeout(Duration.ofSeconds(30))
                .build(),
            new FileConnector());
    WorkerDispatcher dispatcher = supervise(pooled());
    use(dispatcher, "idle");
    new Client(slow).awaitReady().close(Ending.BROKEN);
    Client client = new Client(dispatcher, "new");
    assertThat(states(dispatcher)).containsExactly(IDLE);

    timer.advance(Duration.ofMillis(600));

    client.awaitReady();
    assertThat(states(slow)).containsExactly(STOPPING);
    touch("go");
  }

  /** A session of scope a, on the only worker, which took a second to start. */
  private Client afterASlowStart(WorkerDispatcher dispatcher) {
    set("maxWorkers", 1);
    Client first = new Client(dispatcher, "a");
    awaitStates(dispatcher, PoolStatus.State.STARTING);
    timer.advance(Duration.ofSeconds(1));
    touch("go");
    return first.awaitReady();
  }

  @Test
  void aScopeThatKeepsComingBackKeepsItsWorkerForAsLongAsItTookToStart() {
    WorkerDispatcher dispatcher = supervise(worker(until("go") + SERVE).supportsReuse(true));
    Client first = afterASlowStart(dispatcher);
    Client other = new Client(dispatcher, "b");
    first.close(Ending.CLEAN);

    for (int i = 0; i < 19; i++) {
      timer.advance(Duration.ofMillis(50));
      assertThat(use(dispatcher, "a")).isEqualTo(first.pid());
    }
    timer.advance(Duration.ofMillis(100));

    assertThat(other.awaitReady().pid()).isNotEqualTo(first.pid());
  }

  @Test
  void aScopeThatDoesNotComeBackSoonLosesItsWorker() {
    WorkerDispatcher dispatcher = supervise(worker(until("go") + SERVE).supportsReuse(true));
    afterASlowStart(dispatcher).close(Ending.CLEAN);
    Client other = new Client(dispatcher, "b");
    assertThat(states(dispatcher)).containsExactly(IDLE);

    timer.advance(Duration.ofMillis(100));

    other.awaitReady();
  }

  @Test
  void aFullQueueRefusesTheScopeThatFillsIt() {
    set("maxWorkers", 1);
    set("maxWaitingSessions", 3);
    WorkerDispatcher dispatcher = supervise(pooled());
    new Client(dispatcher, "greedy").awaitReady();
    List<Client> greedy = Stream.generate(() -> new Client(dispatcher, "greedy")).limit(3).toList();

    Client modest = new Client(dispatcher, "modest");

    assertThat(modest.failed).isNotDone();
    assertThat(greedy).map(client -> client.failed.isDone()).containsExactly(false, false, true);
  }

  @Test
  void withoutAQueueASessionStillEvictsAnIdleWorker() {
    set("maxWorkers", 1);
    set("maxWaitingSessions", 0);
    WorkerDispatcher dispatcher = supervise(pooled());

    assertThat(use(dispatcher, "a")).isNotEqualTo(use(dispatcher, "b"));
  }

  @Test
  void scopesTakeTurns() {
    set("maxWorkers", 1);
    WorkerDispatcher dispatcher = supervise(pooled());
    Client holder = new Client(dispatcher, "holder").awaitReady();
    List<String> served = new CopyOnWriteArrayList<>();
    for (String scope : List.of("a", "a", "a", "a", "b", "b", "c")) {
      Client client = new Client(dispatcher, scope);
      client.ready.thenRun(() -> served.add(scope)).thenRunAsync(() -> client.close(Ending.CLEAN));
    }

    holder.close(Ending.CLEAN);

    eventually(() -> assertThat(served).hasSize(7));
    assertThat(String.join("", served)).isEqualTo("abcabaa");
  }

  @Test
  void fiftyScopesShareEightWorkersAndLeaveNone() {
    set("maxWorkers", 8);
    // Each counts those that are running as it starts.
    String census = ": > live.$$; ls live.* | wc -l >> counts; trap 'rm live.$$' EXIT; ";
    set("shutdownTimeoutMillis", 60_000);
    WorkerDispatcher dispatcher =
        supervise(worker(census + READY + until("\"$4.bye\"")).supportsReuse(true));

    var callers =
        IntStream.range(0, 50)
            .mapToObj(
                n ->
                    Background.run(
                        () -> List.of(1, 2).forEach(round -> use(dispatcher, "scope " + n))))
            .toList();

    assertThat(callers).allMatch(Background::get);
    assertThat(lines("counts"))
        .hasSizeGreaterThanOrEqualTo(50)
        .allMatch(count -> Integer.parseInt(count.strip()) <= 8);
    timer.advance(Duration.ofMinutes(1));
    awaitStates(dispatcher);
    assertNothingLeft();
  }

  @Test
  void aScopeAtItsCapWaitsWithoutHoldingUpOthers() {
    set("maxWorkersPerScope", 1);
    WorkerDispatcher dispatcher = supervise(pooled());
    Background.call(() -> new Client(dispatcher, "a").awaitReady()).get();
    Client waiting = new Client(supervisor.supervise(pooled().build(), new FileConnector()), "a");

    use(dispatcher, "b");
    timer.advance(WAIT);

    assertThat(waiting.awaitFailure())
        .hasMessageEndingWith(
            "The scope a may have 1 worker (maxWorkersPerScope), and has 1 busy. Open fewer sessions at once, or raise the cap.");
  }

  @Test
  void aTimeOutHasTheCountsWhicheverThreadOpenedTheSessions() {
    set("maxWorkers", 2);
    WorkerDispatcher dispatcher = supervise(pooled());
    new Client(dispatcher).awaitReady();
    Background.call(() -> new Client(dispatcher).awaitReady()).get();
    Client second = new Client(dispatcher);

    timer.advance(WAIT.minusMillis(1));
    assertThat(second.failed).isNotDone();
    timer.advance(Duration.ofMillis(1));

    assertThat(second.awaitFailure().kind()).isEqualTo(Kind.TIMEOUT);
    assertThat(second.awaitFailure())
        .hasMessageContainingAll(
            "f waited 1 min for a worker",
            "among 1 session waiting",
            "The host may have 2 workers (maxWorkers), and has 2 busy",
            "Workers in use: 2 by the scope (default).")
        .hasMessageNotContaining("thread");
  }

  @Test
  void aSharedWorkerCannotBeKeptBusyWhileAnotherScopeStarves() {
    set("maxWorkers", 1);
    WorkerDispatcher dispatcher = supervise(pooled().supportsConcurrentUdfs(true));
    Client holder = new Client(dispatcher, "a").awaitReady();
    Client starving = new Client(dispatcher, "b");
    assertThat(Background.call(() -> use(dispatcher, "a")).get()).isEqualTo(holder.pid());

    timer.advance(WAIT.dividedBy(4));
    Client late = new Client(dispatcher, "a");

    assertThat(late.ready).as("a session from the same thread as the holder's").isNotDone();
    holder.close(Ending.CLEAN);
    starving.awaitReady().close(Ending.CLEAN);
    late.awaitReady();
  }

  @Test
  void aChainOfSessionsOnADrainingWorkerGoesOnFromAnyThread() {
    set("maxWorkers", 1);
    WorkerDispatcher dispatcher = supervise(pooled().supportsConcurrentUdfs(true));
    Client first = new Client(dispatcher, "a").awaitReady();
    Client starving = new Client(dispatcher, "b");
    timer.advance(WAIT.dividedBy(4));
    Client second = Background.call(() -> new Client(dispatcher, "a")).get();

    timer.advance(WAIT.dividedBy(4));

    assertThat(second.ready).isDone();
    second.close(Ending.CLEAN);
    first.close(Ending.CLEAN);
    starving.awaitReady();
  }

  @ParameterizedTest
  @CsvSource({
    "1, 1, The specification may have 1 worker (pool.maxWorkers)",
    "9, 2, The host may have 2"
  })
  void aSpecificationCanLowerACapButNotRaiseIt(String asked, int granted, String words) {
    set("maxWorkers", 2);
    WorkerDispatcher dispatcher = supervise(pooled().property("pool.maxWorkers", asked));
    IntStream.range(0, granted).forEach(i -> new Client(dispatcher).awaitReady());
    Client refused = new Client(dispatcher);

    timer.advance(WAIT);

    assertThat(refused.awaitFailure()).hasMessageContaining(words);
  }

  @Test
  void theLineHasALimitAndAClosedStreamLeavesIt() {
    set("maxWorkers", 1);
    set("maxWaitingSessions", 1);
    WorkerDispatcher dispatcher = supervise(pooled());
    new Client(dispatcher).awaitReady();
    Client waiting = new Client(dispatcher);

    UdfException refusal = new Client(dispatcher).awaitFailure();
    waiting.close(Ending.BROKEN);

    assertThat(refusal).hasMessageContaining("maxWaitingSessions");
    assertThat(refusal.isRetryable()).isTrue();
    assertThat(new Client(dispatcher).failed).isNotDone();
  }

  @Test
  void raisingTheCapServesThoseWhoWait() {
    set("maxWorkers", 1);
    WorkerDispatcher dispatcher = supervise(pooled());
    Client first = new Client(dispatcher).awaitReady();
    Client second = new Client(dispatcher);

    set("maxWorkers", 2);

    assertThat(second.awaitReady().pid()).isNotEqualTo(first.pid());
  }

  @Test
  void closingADispatcherRefusesItsWaitersAndGivesItsRoomToOthers() {
    set("maxWorkers", 1);
    WorkerDispatcher closing = supervisor.supervise(pooled().build(), new FileConnector());
    new Client(closing).awaitReady();
    Client refused = new Client(closing);
    Client served = open(pooled());

    closing.close();

    assertThat(refused.awaitFailure().kind()).isEqualTo(Kind.UNAVAILABLE);
    served.awaitReady();
  }
}
