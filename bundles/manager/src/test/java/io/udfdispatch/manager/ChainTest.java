package io.udfdispatch.manager;

import static io.udfdispatch.fixtures.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.udfdispatch.api.Input;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.api.WorkerSession;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.fixtures.Background;
import io.udfdispatch.manager.fakes.FakeFactory;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** Which new sessions a draining dispatcher serves. */
class ChainTest extends ManagerRig {
  private static final Duration STALL = Duration.ofSeconds(5);
  private static final Duration TICK = Duration.ofMillis(1);

  private final FakeFactory next = new FakeFactory("fake", "2.0.0", 0, "(worker=direct)");

  private Background<Boolean> remove() {
    return Background.run(() -> manager.remove(List.of(factory.installed))).awaitBlocked();
  }

  private Background<WorkerSession> waitingOpen(WorkerScope scope) {
    return Background.call(() -> open("a", scope)).awaitBlocked();
  }

  private static String versionOf(WorkerSession session) {
    return session.dispatcher().factory().version();
  }

  @Test
  void aPooledThreadsSessionForAnotherScopeWaitsForTheNewVersion() {
    CompletableFuture<WorkerSession> alices = new CompletableFuture<>();
    CompletableFuture<Boolean> swapping = new CompletableFuture<>();
    var bobs =
        Background.call(
            () -> {
              alices.complete(open("a", ALICE));
              swapping.join();
              return open("a", BOB);
            });
    alices.join();
    var removal = remove();
    swapping.complete(true);
    await().until(() -> manager.snapshot().sessions().size() == 2);

    timer.advance(DRAIN);
    removal.get();
    manager.add(next.installed);

    assertThat(failureOf(alices.join()).isRetryable()).isTrue();
    assertThat(versionOf(bobs.get())).isEqualTo("2.0.0");
  }

  @Test
  void aSessionOfTheSameScopeWaitsWhileTheOpenOneIsInUse() {
    WorkerSession busy = open("a", ALICE);
    factory.only().streams.get(0).initialized();
    var removal = remove();
    var second = waitingOpen(ALICE);

    // In use since the wait began, and then waiting for its worker.
    factory.only().streams.get(0).data("output");
    busy.pull(() -> Input.AFTER_OUTPUT);
    timer.advance(STALL);
    await().until(() -> timer.pending().contains(STALL));
    Background.call(() -> busy.pull(() -> Input.AFTER_OUTPUT)).awaitBlocked();
    for (int check = 0; check < 2; check++) {
      timer.advance(STALL);
      await().until(() -> timer.pending().contains(STALL));
    }
    busy.close();
    removal.get();
    manager.add(next.installed);

    assertThat(versionOf(second.get())).isEqualTo("2.0.0");
  }

  @Test
  void aChainFinishesOnTheOldVersionThoughAnotherThreadOpensEachSession() {
    WorkerSession first = open("a", ALICE);
    var removal = remove();
    var opening = waitingOpen(ALICE);

    timer.advance(STALL);
    WorkerSession second = opening.get();
    WorkerSession third = Background.call(() -> open("b", ALICE)).get();

    assertThat(List.of(second, third)).map(ChainTest::versionOf).containsOnly("1.0.0");
    first.close();
    second.close();
    assertThat(removal.isDone()).isFalse();
    third.close();
    removal.get();
  }

  @Test
  void aSessionThatJoinsADrainGetsAWholeDrainTimeAndOthersWaitThatMuchLonger() {
    WorkerSession first = open("a", ALICE);
    WorkerSession unrelated = open("a");
    var removal = remove();
    var bobs = waitingOpen(BOB);
    Duration late = DRAIN.minusSeconds(10);
    timer.advance(late.minus(STALL));
    var opening = waitingOpen(ALICE);
    timer.advance(STALL);
    WorkerSession second = opening.get();

    timer.advance(DRAIN.minus(late));
    await().until(() -> unrelated.outcome().isPresent() && timer.pending().contains(late));
    timer.advance(late.minus(TICK));
    assertThat(List.of(first, second)).allMatch(session -> session.outcome().isEmpty());
    timer.advance(TICK);
    removal.get();
    manager.add(next.installed);

    assertThat(failureOf(second).summary()).contains("drain time of 30 s");
    assertThat(versionOf(bobs.get())).isEqualTo("2.0.0");
  }

  @Test
  void anUnusedSessionInTheDefaultScopeDoesNotDrawAnotherThreadsSessionIntoTheDrain() {
    open("a");
    var removal = remove();
    var unrelated = waitingOpen(WorkerScope.DEFAULT);

    timer.advance(STALL);
    timer.advance(DRAIN.minus(STALL));
    removal.get();
    manager.add(next.installed);

    assertThat(versionOf(unrelated.get())).isEqualTo("2.0.0");
  }

  @Test
  void aChainThatBeginsLateInTheDrainIsFoundBeforeItEnds() {
    WorkerSession first = open("a", ALICE);
    var removal = remove();
    timer.advance(DRAIN.minusSeconds(2));
    var opening = waitingOpen(ALICE);

    timer.advance(Duration.ofSeconds(1));

    assertThat(versionOf(opening.get())).isEqualTo("1.0.0");
    assertThat(first.outcome()).isEmpty();
    first.close();
    opening.get().close();
    removal.get();
  }

  @Test
  void aChainThatHoldsUpOneDrainDoesNotWaitForAnotherDispatcherToReturn() {
    FakeFactory other = new FakeFactory("other", "1.0.0", 0, "(worker=other)");
    manager.add(other.installed);
    WorkerSession held = open("a", ALICE);
    manager.remove(List.of(other.installed));
    var removal = remove();
    WorkerSpecification chained = WorkerSpecification.builder().property("worker", "other").build();
    var opening = Background.call(() -> manager.open(chained, ALICE, UDF)).awaitBlocked();

    timer.advance(STALL);

    assertThat(opening.failure(UdfException.class))
        .hasMessageContaining("other 1.0.0 is being replaced")
        .matches(UdfException::isRetryable);
    assertThat(held.outcome()).isEmpty();
    held.close();
    removal.get();
  }

  @Test
  void aStoppingContainerRefusesAnotherScopeOnTheThreadThatOpenedASession() {
    WorkerSession alices = open("a", ALICE);
    var stop = Background.run(manager::drainAndStop).awaitBlocked();

    assertThatThrownBy(() -> open("a", BOB)).hasMessageContaining("container is stopping");

    var sameScope = waitingOpen(ALICE);
    alices.close();
    stop.get();
    assertThat(sameScope.failure(UdfException.class).isRetryable()).isTrue();
  }
}
