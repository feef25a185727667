package io.udfdispatch.manager;

import static io.udfdispatch.fixtures.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.udfdispatch.api.FactoryInfo;
import io.udfdispatch.api.Snapshot;
import io.udfdispatch.api.Udf;
import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.api.WorkerSession;
import io.udfdispatch.fixtures.Background;
import io.udfdispatch.manager.fakes.FakeFactory;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CyclicBarrier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class DispatcherLifetimeTest extends ManagerRig {
  @Test
  void equalSpecificationsShareADispatcherAndDifferentOnesDoNot() {
    open("a");
    open("a", ALICE);
    open("b");

    assertThat(factory.dispatchers).extracting(each -> each.streams.size()).containsExactly(2, 1);
  }

  @Test
  void racingOpensMakeOneDispatcher() {
    CyclicBarrier start = new CyclicBarrier(8);
    Stream.generate(() -> Background.call(() -> start.await() >= 0 ? open("a") : null))
        .limit(8)
        .toList()
        .forEach(Background::get);

    assertThat(factory.only().streams).hasSize(8);
  }

  @Test
  void withNoIdleTimeItClosesWithItsLastSessionAndANewOneFollows() {
    manager.configure(settings(Duration.ZERO));
    WorkerSession first = open("a");
    WorkerSession second = open("a");

    first.close();
    first.close();
    assertThat(live()).containsExactly("a");
    second.close();
    awaitClosed(factory.only());

    open("a");
    assertThat(factory.dispatchers).hasSize(2);
  }

  @Test
  void anUnusedDispatcherLingersForTheIdleTimeFromItsLastUse() {
    open("a").close();
    timer.advance(IDLE.minusSeconds(1));
    WorkerSession session = open("a");
    timer.advance(IDLE.multipliedBy(2));
    session.close();
    timer.advance(IDLE.minusSeconds(1));
    assertThat(live()).containsExactly("a");

    timer.advance(Duration.ofSeconds(1));

    awaitClosed(factory.only());
    assertThat(timer.pending()).isEmpty();
  }

  @Test
  void aSessionThatHasEndedNoLongerCountsEvenIfNobodyClosesIt() {
    open("a").cancel();

    assertThat(manager.snapshot().sessions()).isEmpty();
    timer.advance(IDLE);
    awaitClosed(factory.only());
  }

  @Test
  void beyondTheCapTheLongestUnusedGoesFirst() {
    open("busy");
    Stream.of("a", "b", "a", "c").forEach(program -> open(program).close());

    assertThat(live()).containsExactly("busy", "a", "c");
  }

  @Test
  void aSupersededDispatcherFinishesItsSessionsAndClosesWithTheLast() {
    WorkerSession old = open("a");
    FakeFactory newer = new FakeFactory("fake", "2.0.0", 0, "(worker=direct)");
    manager.add(newer.installed);

    assertThat(open("a").dispatcher().factory().version()).isEqualTo("2.0.0");
    assertThat(old.outcome()).isEmpty();
    assertThat(factory.only().closes).hasValue(0);

    old.close();
    awaitClosed(factory.only());
  }

  @Test
  void aChangeOfPropertiesIsFollowed() {
    open("a").close();

    manager.update(factory.installed, FakeFactory.describe("fake", "1.0.0", 0, "(transport=tcp)"));

    awaitClosed(factory.only());
    assertThatThrownBy(() -> open("a")).hasMessageContaining("(transport=tcp) does not match");
  }

  @Test
  void removingAFactoryCancelsItsSessionsRetryablyAndTouchesNoOther() {
    FakeFactory other = new FakeFactory("other", "1.0.0", -1, "(worker=direct)");
    manager.add(other.installed);
    WorkerSession doomed = open("a");
    WorkerSession spared =
        manager.open(
            specification("a").toBuilder().property("dispatcher", "other").build(), ALICE, UDF);

    var removal = Background.run(() -> manager.remove(List.of(factory.installed))).awaitBlocked();
    timer.advance(DRAIN);
    removal.get();

    assertThat(factory.only().closes).hasValue(1);
    assertThat(failureOf(doomed).isRetryable()).isTrue();
    assertThat(failureOf(doomed)).hasMessageContaining("fake 1.0.0, was removed");
    assertThat(spared.outcome()).isEmpty();
  }

  @Test
  void releaseCancelsOneScopeAndClosesWhatNoOtherUses() {
    WorkerSession alone = open("alone", ALICE);
    WorkerSession sharing = open("shared", ALICE);
    WorkerSession bobs = open("shared", BOB);

    manager.release(ALICE);

    assertThat(List.of(alone, sharing))
        .allSatisfy(each -> assertThat(failureOf(each)).hasMessageContaining("alice was released"));
    assertThat(bobs.outcome()).isEmpty();
    assertThat(live()).containsExactly("shared");
    assertThat(factory.dispatchers.get(1).releasedScopes).containsExactly(ALICE);
    assertThat(open("alone", ALICE).outcome()).isEmpty();
  }

  @Test
  void theIdleTimerReleasesAForgottenScopeButNeitherAnActiveOneNorTheDefault() {
    open("a", ALICE).close();
    open("a", WorkerScope.DEFAULT).close();
    open("a", BOB).close();
    open("a", BOB);

    timer.advance(IDLE.multipliedBy(2));

    await()
        .untilAsserted(
            () ->
                assertThat(threads.awaitEnd(Duration.ZERO))
                    .containsOnly("udf-test-forgotten-sessions"));
    assertThat(factory.only().releasedScopes).containsExactly(ALICE);
  }

  @Test
  void theSnapshotShowsFactoriesDispatchersAndSessions() {
    open("a", ALICE);

    Snapshot snapshot = manager.snapshot();

    assertThat(snapshot.factories()).extracting(FactoryInfo::name).containsExactly("fake");
    assertThat(snapshot.sessions())
        .singleElement()
        .satisfies(
            session -> {
              assertThat(session.scope()).isEqualTo(ALICE);
              assertThat(session.function()).isEqualTo("f");
              assertThat(session.dispatcher().description()).isEqualTo("make-believe");
              assertThat(snapshot.dispatchers())
                  .extracting(Snapshot.Dispatcher::specification, Snapshot.Dispatcher::pool)
                  .containsExactly(tuple(session.dispatcher().specification(), Optional.empty()));
            });
  }

  @Test
  void anOversizedPayloadIsRefusedBeforeAnythingStarts() {
    Udf large = Udf.builder("test", new byte[101]).build();

    assertThatThrownBy(() -> manager.open(specification("a"), ALICE, large))
        .hasMessageContainingAll("101 bytes", "limit of 100 bytes");
    assertThat(factory.dispatchers).isEmpty();
  }
}
