package io.udfdispatch.manager;

import static io.udfdispatch.fixtures.Patience.await;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.api.WorkerSession;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.fixtures.Background;
import io.udfdispatch.manager.fakes.FakeFactory;
import io.udfdispatch.support.Deadline;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;

class ManagerStopTest extends ManagerRig {
  @Test
  void stopCancelsOpenSessionsAndClosesEachDispatcherOnce() {
    List<WorkerSession> sessions = List.of(open("a"), open("a", ALICE), open("b"));
    open("idle", BOB).close();

    manager.stop();

    assertThat(sessions).allMatch(session -> failureOf(session).kind() == Kind.UNAVAILABLE);
    assertThat(factory.dispatchers).hasSize(3).allMatch(each -> each.closes.get() == 1);
  }

  @Test
  void aStoppingContainerGivesAllSessionsOneDrainTimeAndAdmitsOnlyChainedOnes() {
    manager.add(new FakeFactory("other", "1.0.0", 0, "(worker=other)").installed);
    WorkerSession first = open("a");
    WorkerSession second =
        manager.open(WorkerSpecification.builder().property("worker", "other").build(), BOB, UDF);
    var stop = Background.run(manager::drainAndStop).awaitBlocked();
    manager.add(new FakeFactory("late", "1.0.0", 9, "(worker=direct)").installed);

    UdfException refusal = Background.call(() -> open("a", ALICE)).failure(UdfException.class);
    assertThat(refusal).hasMessageContaining("container is stopping");
    assertThat(refusal.isRetryable()).isTrue();
    var clock =
        Background.run(
            () -> {
              await().until(() -> timer.pending().contains(Duration.ofSeconds(5)));
              timer.advance(Duration.ofSeconds(5));
            });
    List<WorkerSession> sessions = List.of(first, second, open("chained"));
    clock.get();
    timer.advance(DRAIN.minusSeconds(5).minusMillis(1));
    assertThat(sessions).allMatch(session -> session.outcome().isEmpty());

    timer.advance(Duration.ofMillis(1));
    stop.get();
    assertThat(sessions)
        .map(ManagerRig::failureOf)
        .allMatch(
            failure -> failure.isRetryable() && failure.summary().contains("drain time of 30"));
  }

  @Test
  void aStoppingContainerWaitsNoLongerThanItsLastSession() {
    WorkerSession session = open("a");
    var stop = Background.run(manager::drainAndStop).awaitBlocked();

    session.close();

    stop.get();
    assertThat(factory.only().closes).hasValue(1);
  }

  @Test
  void useAfterStopIsRefused() {
    manager.stop();
    manager.add(factory.installed);
    manager.release(ALICE);

    assertThatThrownBy(() -> open("a")).hasMessage("The dispatcher manager has stopped.");
    assertThatThrownBy(() -> manager.explain(specification("a"))).hasMessageContaining("stopped");
    assertThat(manager.snapshot().factories()).isEmpty();
  }

  @Test
  void stopDuringTheWaitForAWorkerMakesTheOpenFail() {
    factory.onCreate = dispatcher -> dispatcher.onOpen = stream -> {};
    var opening = Background.call(() -> open("a"));
    await().until(() -> !factory.dispatchers.isEmpty() && !factory.only().streams.isEmpty());

    manager.stop();

    assertThat(opening.failure(UdfException.class).kind()).isEqualTo(Kind.UNAVAILABLE);
  }

  @Test
  void stopInterruptsAFactoryThatIsStillCreating() {
    factory.onCreate =
        dispatcher -> {
          try {
            new CountDownLatch(1).await();
          } catch (InterruptedException e) {
            throw new IllegalStateException(e);
          }
        };
    var opening = Background.call(() -> open("a")).awaitBlocked();

    Background.run(manager::stop).get();

    assertThat(opening.failure(UdfException.class).kind()).isEqualTo(Kind.UNAVAILABLE);
  }

  @Test
  void anInterruptedStopStillWaitsForTheCancelToBeAnsweredAndRestoresTheFlag() {
    factory.onCreate = dispatcher -> dispatcher.onOpen = stream -> stream.listener.onReady();
    open("a");
    var stop = Background.run(manager::stop).awaitBlocked();

    stop.interrupt();
    stop.awaitBlocked();
    assertThat(factory.only().closes).hasValue(0);
    factory.only().streams.get(0).cancelled();

    assertThat(stop.endedInterrupted()).isTrue();
    assertThat(factory.only().closes).hasValue(1);
  }

  @RepeatedTest(30)
  void opensAndClosesThatRaceAStopLeaveEveryStreamClosedOnce() {
    manager.configure(settings(Duration.ZERO));
    CountDownLatch busy = new CountDownLatch(20);
    List<Background<Boolean>> callers =
        Stream.of("a", "a", "b", "b")
            .map(
                program ->
                    Background.run(
                        () -> {
                          while (true) {
                            open(program).close();
                            busy.countDown();
                          }
                        }))
            .toList();
    assertThat(Deadline.after(Duration.ofSeconds(30)).await(n -> busy.await(n, NANOSECONDS)))
        .isTrue();

    manager.stop();

    assertThat(factory.dispatchers)
        .allMatch(each -> each.closes.get() == 1)
        .flatExtracting(each -> each.streams)
        .allMatch(stream -> stream.endings.size() == 1);
    assertThat(callers).allMatch(c -> c.failure(UdfException.class).kind() == Kind.UNAVAILABLE);
  }
}
