package io.udfdispatch.manager;

import static io.udfdispatch.fixtures.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.udfdispatch.api.InputSource;
import io.udfdispatch.api.Snapshot;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.api.WorkerSession;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.fixtures.Background;
import io.udfdispatch.manager.fakes.FakeFactory;
import io.udfdispatch.manager.fakes.FakeStream;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SwapTest extends ManagerRig {
  private static final Duration PATIENCE = DRAIN.plusSeconds(10);
  private static final Duration TICK = Duration.ofMillis(1);

  private final FakeFactory next = new FakeFactory("fake", "2.0.0", 0, "(worker=direct)");

  private Background<Boolean> remove() {
    return Background.run(() -> manager.remove(List.of(factory.installed)));
  }

  private String server() {
    try (WorkerSession session = open("a")) {
      return session.dispatcher().factory().toString();
    }
  }

  private void succeedOn(FakeFactory server) {
    try (WorkerSession session = open("a")) {
      List<FakeStream> streams = server.only().streams;
      FakeStream stream = streams.get(streams.size() - 1);
      stream.worker = event -> stream.finished();
      stream.initialized();
      assertThat(session.pull(InputSource.empty())).isEmpty();
    }
  }

  @Test
  void aScopeThatWaitsForASwapIsNotReleasedAsIdle() {
    Duration idle = Duration.ofSeconds(1);
    manager.configure(settings(idle));
    WorkerSession holder = open("a");
    open("a", ALICE).close();
    WorkerSession bobs = Background.call(() -> open("a", BOB)).get();
    var removal = remove().awaitBlocked();
    var alice = Background.call(() -> open("a", ALICE)).awaitBlocked();
    var bob = Background.call(() -> open("a", BOB)).awaitBlocked();
    bobs.close();

    assertThat(timer.pending()).doesNotContain(idle);
    timer.advance(idle);
    holder.close();
    removal.get();
    manager.add(next.installed);

    alice.get().close();
    bob.get().close();
  }

  @Test
  void aScopeWhoseOpenIsRefusedStillFallsIdle() {
    open("a", ALICE).close();
    var unmatched = specification("a").toBuilder().property("dispatcher", "other").build();
    assertThatThrownBy(() -> manager.open(unmatched, ALICE, UDF)).isInstanceOf(UdfException.class);
    WorkerSession holder = open("a");

    timer.advance(IDLE);

    await().until(() -> factory.only().releasedScopes.contains(ALICE));
    holder.close();
  }

  @Test
  void aRemovalWaitsForOpenSessionsAndNewOnesWaitForTheNameToReturn() {
    manager.add(new FakeFactory("lesser", "1.0.0", -1, "(worker=direct)").installed);
    WorkerSession old = open("a", ALICE);
    var removal = remove().awaitBlocked();
    var waiting = Background.call(this::server).awaitBlocked();
    assertThat(manager.explain(specification("a")).candidates().get(0).reason())
        .contains("being replaced");

    timer.advance(DRAIN.minus(TICK));
    assertThat(old.outcome()).isEmpty();
    old.close();
    removal.get();
    assertThat(factory.only().closes).hasValue(1);
    assertThat(factory.only().handedOver).isTrue();
    assertThat(waiting.isDone()).isFalse();

    manager.add(next.installed);
    assertThat(waiting.get()).isEqualTo("fake 2.0.0");
  }

  @Test
  void aSessionThatOutlastsTheDrainGetsARetryableError() {
    WorkerSession slow = open("a");
    var removal = remove().awaitBlocked();
    removal.interrupt();
    removal.awaitBlocked();

    timer.advance(DRAIN);

    assertThat(removal.endedInterrupted()).isTrue();
    assertThat(failureOf(slow).isRetryable()).isTrue();
    assertThat(failureOf(slow).summary()).contains("fake 1.0.0, was removed", "drain time of 30 s");
  }

  @Test
  void aSpecificationThatFailsOnEveryVersionDoesNotUndoTheUpgrade() {
    manager.add(next.installed);
    next.onCreate =
        factory.onCreate =
            made -> {
              throw new IllegalStateException("Odd.");
            };
    assertThatThrownBy(() -> open("b")).hasMessageContaining("Odd.");

    next.onCreate = factory.onCreate = made -> {};
    assertThat(server()).isEqualTo("fake 2.0.0");
  }

  @Test
  void anOpenThatTheDrainCutsShortGoesToTheSuccessor() {
    factory.onCreate = dispatcher -> dispatcher.onOpen = stream -> {};
    var opening = Background.call(this::server);
    await().until(() -> !factory.dispatchers.isEmpty() && !factory.only().streams.isEmpty());
    var removal = remove().awaitBlocked();

    timer.advance(DRAIN);
    removal.get();
    manager.add(next.installed);

    assertThat(opening.get()).isEqualTo("fake 2.0.0");
  }

  @Test
  void aNameThatNeverReturnsFailsThoseWhoWaitedAndThenEverybodyAtOnce() {
    remove().get();
    timer.advance(Duration.ofSeconds(5));
    var waiting = Background.call(this::server).awaitBlocked();
    timer.advance(PATIENCE.minusSeconds(5).minus(TICK));
    waiting.awaitBlocked();

    timer.advance(TICK);

    UdfException failure = waiting.failure(UdfException.class);
    assertThat(failure.isRetryable()).isTrue();
    assertThat(failure.summary()).contains("fake 1.0.0 was removed", "within 40 s");
    assertThatThrownBy(this::server).hasMessageContaining("none is installed");
  }

  @Test
  void anotherNameServesOnceTheWaitIsOver() {
    manager.add(new FakeFactory("lesser", "1.0.0", -1, "(worker=direct)").installed);
    remove().get();
    var waiting = Background.call(this::server).awaitBlocked();
    timer.advance(PATIENCE);
    assertThat(waiting.get()).isEqualTo("lesser 1.0.0");
  }

  @Test
  void whatTheRemovedFactoryWouldNotTakeFailsAtOnce() {
    remove().get();
    WorkerSpecification remote = WorkerSpecification.builder().property("worker", "remote").build();
    assertThatThrownBy(() -> manager.open(remote, ALICE, UDF))
        .hasMessageContaining("does not match");
  }

  @Test
  void aWaitEndsWithAnInterruptAReleaseOrTheManager() {
    remove().get();
    var interrupted = Background.call(() -> open("a")).awaitBlocked();
    var released = Background.call(() -> open("a", ALICE)).awaitBlocked();
    var stopped = Background.call(() -> open("a", BOB)).awaitBlocked();

    interrupted.interrupt();
    manager.release(ALICE);
    assertThat(interrupted.failure(UdfException.class).kind()).isEqualTo(Kind.CANCELLED);
    assertThat(interrupted.endedInterrupted()).isTrue();
    assertThat(released.failure(UdfException.class).kind()).isEqualTo(Kind.CANCELLED);

    manager.stop();
    assertThat(stopped.failure(UdfException.class)).hasMessageContaining("manager has stopped");
  }

  @Test
  void anOpenThatWaitsForADispatcherIsListedAndCanBeCancelled() {
    remove().get();
    var cancelled = Background.call(() -> open("a", ALICE)).awaitBlocked();
    var served = Background.call(() -> open("a", BOB)).awaitBlocked();

    List<Snapshot.Session> listed = manager.snapshot().sessions();
    assertThat(listed).map(Snapshot.Session::scope).containsExactly(ALICE, BOB);
    assertThat(listed)
        .allMatch(Snapshot.Session::isWaiting)
        .allMatch(each -> each.dispatcher().factory().name().equals("fake"));
    assertThat(manager.cancel(listed.get(0).id())).isTrue();
    assertThat(cancelled.failure(UdfException.class).kind()).isEqualTo(Kind.CANCELLED);

    manager.add(next.installed);
    WorkerSession session = served.get();
    assertThat(manager.snapshot().sessions())
        .map(Snapshot.Session::id)
        .containsExactly(listed.get(1).id());
    session.close();
  }

  @Test
  void whileTheContainerStartsASpecificationWaitsForItsFactory() {
    manager.setContainerStarting(true);
    Function<String, Background<WorkerSession>> opening =
        kind ->
            Background.call(
                    () ->
                        manager.open(
                            WorkerSpecification.builder().property("worker", kind).build(),
                            ALICE,
                            UDF))
                .awaitBlocked();
    var timedOut = opening.apply("never");
    timer.advance(PATIENCE);
    assertThat(timedOut.failure(UdfException.class).kind()).isEqualTo(Kind.NO_DISPATCHER);

    var late = opening.apply("late");
    var never = opening.apply("never");
    manager.add(new FakeFactory("late", "1.0.0", 0, "(worker=late)").installed);
    late.get().close();
    manager.setContainerStarting(false);
    assertThat(never.failure(UdfException.class).kind()).isEqualTo(Kind.NO_DISPATCHER);
  }

  @Test
  void removingASupersededVersionHoldsUpNobody() {
    WorkerSession old = open("a");
    manager.add(next.installed);
    var removal = remove().awaitBlocked();
    assertThat(server()).isEqualTo("fake 2.0.0");
    old.close();
    removal.get();
    assertThat(factory.only().handedOver).isTrue();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aBrokenNewVersionLeavesTheOldOneServing(boolean inCreate) {
    AtomicInteger requests = new AtomicInteger();
    Runnable fail =
        () -> {
          requests.incrementAndGet();
          throw new NoClassDefFoundError("Missing");
        };
    next.onCreate = inCreate ? made -> fail.run() : made -> made.onOpen = stream -> fail.run();
    manager.add(next.installed);

    assertThat(List.of(server(), server())).containsOnly("fake 1.0.0");

    assertThat(requests).hasValue(1);
    assertThat(manager.explain(specification("a")).candidates().get(0).reason())
        .contains("it is broken, so version 1.0.0 serves", "Missing");
    await().until(() -> next.dispatchers.stream().allMatch(each -> each.closes.get() == 1));
  }

  @Test
  void aNewVersionThatHangsIsBrokenToo() {
    CountDownLatch entered = new CountDownLatch(1);
    next.onCreate =
        made -> {
          entered.countDown();
          assertThatThrownBy(new CountDownLatch(1)::await).isInstanceOf(InterruptedException.class);
        };
    manager.add(next.installed);
    var opening = Background.call(this::server).awaitBlocked();
    await().until(() -> entered.getCount() == 0);

    timer.advance(Duration.ofSeconds(10));

    assertThat(opening.get()).isEqualTo("fake 1.0.0");
  }

  @Test
  void aNewVersionsRefusalStandsAndSoDoesOneThatHasWorked() {
    manager.add(next.installed);
    next.onCreate =
        made -> {
          throw UdfException.of(Kind.INVALID_SPECIFICATION, "No longer allowed.");
        };
    assertThatThrownBy(this::server).hasMessage("No longer allowed.");

    next.onCreate = made -> {};
    succeedOn(next);
    next.onCreate =
        made -> {
          throw new IllegalStateException("A fluke.");
        };
    assertThatThrownBy(() -> open("b")).hasMessageContaining("A fluke.");
    assertThat(server()).isEqualTo("fake 2.0.0");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aSessionThatHasEndedDoesNotKeepItsDispatcher(boolean closed) {
    manager.add(next.installed);
    WorkerSession kept = open("a");
    if (closed) {
      kept.close();
    } else {
      kept.cancel();
    }
    WeakReference<?> dispatcher = new WeakReference<>(next.only());
    WeakReference<?> stream = new WeakReference<>(next.only().streams.get(0));
    manager.remove(List.of(next.installed));
    next.dispatchers.clear();

    await()
        .until(
            () -> {
              System.gc();
              return dispatcher.get() == null && stream.get() == null;
            });
    assertThat(kept.dispatcher().description()).isEqualTo("make-believe");
  }
}
