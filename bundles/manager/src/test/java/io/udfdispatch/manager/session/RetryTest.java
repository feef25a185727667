package io.udfdispatch.manager.session;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.udfdispatch.api.Udf;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.fixtures.Background;
import io.udfdispatch.manager.fakes.FakeStream;
import io.udfdispatch.spi.StaleWorkerException;
import io.udfdispatch.spi.WorkerStream.Ending;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A session whose warm worker turns out to be dead starts again on a new one. */
class RetryTest {
  private static final String FOUR_CHUNKS = "Init" + " PayloadChunk".repeat(4);

  private static UdfException stale() {
    return UdfException.builder(Kind.WORKER_DIED, "It died.")
        .cause(new StaleWorkerException(null))
        .build();
  }

  /** Fails the rig's stream, which it returns, and moves the rig on to the second. */
  private static FakeStream loseWorker(SessionRig rig) {
    FakeStream lost = rig.stream;
    lost.listener.onFailure(stale());
    assertThat(rig.dispatcher.streams).hasSize(2);
    rig.stream = rig.dispatcher.streams.get(1);
    return lost;
  }

  @Test
  void theNewWorkerGetsTheWholeFunctionAndTheCallerNoticesNothing() {
    SessionRig rig = SessionRig.opened(Udf.builder("test", new byte[5000]));
    assertThat(rig.stream.transcript()).isEqualTo(FOUR_CHUNKS);

    FakeStream lost = loseWorker(rig);

    assertThat(lost.endings).containsExactly(Ending.BROKEN);
    assertThat(lost.options.needsNewWorker()).isFalse();
    assertThat(rig.stream.options.needsNewWorker()).isTrue();
    assertThat(rig.stream.transcript()).isEqualTo(FOUR_CHUNKS);
    for (int chunk = 0; chunk < 5; chunk++) {
      rig.stream.listener.onSent(1000);
    }
    assertThat(rig.stream.sent).hasSize(6).startsWith(lost.sent.get(0), lost.sent.get(1));
    assertThat(rig.stream.requests).hasValue(1);
    rig.stream.initialized();
    var pull = rig.finishing();
    rig.stream.finished();
    assertThat(pull.get()).isEmpty();
    assertThat(rig.session.outcome().orElseThrow().failure()).isEmpty();
    assertThat(lost.breaches).isEmpty();
    rig.assertEnded(Ending.CLEAN);
  }

  @Test
  void whatTheLostStreamStillReportsIsIgnored() {
    SessionRig rig = SessionRig.opened(Udf.builder("test", new byte[5000]));
    FakeStream lost = loseWorker(rig);

    lost.listener.onSent(1000);
    lost.initialized();
    lost.data("late");
    lost.listener.onEnd();
    lost.listener.onFailure(stale());

    assertThat(rig.session.outcome()).isEmpty();
    assertThat(rig.stream.transcript()).isEqualTo(FOUR_CHUNKS);
    assertThat(lost.buffersOut).hasValue(0);
  }

  @Test
  void theLostWorkersDeathDoesNotLiftTheLimitOnTheNewOnesOutput() {
    SessionRig rig = SessionRig.opened();
    rig.stream.listener.onWorkerGone();
    loseWorker(rig).listener.onWorkerGone();
    rig.stream.initialized();

    for (int i = 0; i < 4; i++) {
      rig.stream.data("x".repeat(1000));
    }

    assertThat(rig.session.outcome()).isEmpty();
    assertThat(rig.stream.requests).hasValue(0);
  }

  @Test
  void aWorkerThatIsLostWhileItsStreamIsBeingOpenedIsReplacedToo() {
    SessionRig rig = new SessionRig();
    rig.dispatcher.onOpen =
        stream -> {
          if (!stream.options.needsNewWorker()) {
            stream.listener.onFailure(stale());
          }
          stream.listener.onReady();
        };

    rig.create(SessionRig.udf(), rig.timer).open();

    assertThat(rig.dispatcher.streams)
        .extracting(FakeStream::transcript)
        .containsExactly("", "Init");
    assertThat(rig.dispatcher.streams.get(0).endings).containsExactly(Ending.BROKEN);
  }

  @Test
  void ifThereIsNoNewWorkerForThatOneOpenSaysWhy() {
    SessionRig rig = new SessionRig();
    UdfException noStart = UdfException.of(Kind.WORKER_START, "It cannot start.");
    rig.dispatcher.onOpen =
        stream -> stream.listener.onFailure(stream.options.needsNewWorker() ? noStart : stale());
    Session session = rig.create(SessionRig.udf(), rig.timer);

    assertThat(catchThrowableOfType(UdfException.class, session::open))
        .hasMessage("It cannot start.")
        .hasNoSuppressedExceptions();
    assertThat(rig.releases).hasValue(1);
  }

  @Test
  void aWrapperMayPutTheFailureInsideOneOfItsOwn() {
    SessionRig rig = SessionRig.opened();

    rig.stream.listener.onFailure(
        UdfException.builder(Kind.TRANSPORT, "Wrapped.").cause(stale()).build());

    assertThat(rig.dispatcher.streams)
        .extracting(FakeStream::transcript)
        .containsExactly("Init", "Init");
  }

  @Test
  void thereIsOnlyOneRetry() {
    SessionRig rig = SessionRig.opened();
    loseWorker(rig);

    rig.stream.listener.onFailure(stale());

    assertThat(rig.pullFailure().kind()).isEqualTo(Kind.WORKER_DIED);
    assertThat(rig.dispatcher.streams).hasSize(2);
    rig.assertEnded(Ending.BROKEN);
  }

  @Test
  void aWorkerThatHasAnsweredIsNotReplacedWhateverItsDispatcherSays() {
    SessionRig rig = SessionRig.streaming();

    rig.stream.listener.onFailure(stale());

    assertThat(rig.pullFailure().kind()).isEqualTo(Kind.WORKER_DIED);
    assertThat(rig.dispatcher.streams).hasSize(1);
  }

  @Test
  void aFailureThatIsNotMarkedIsNotRetried() {
    SessionRig rig = SessionRig.opened();

    rig.stream.listener.onFailure(UdfException.of(Kind.WORKER_DIED, "It died."));

    assertThat(rig.pullFailure().kind()).isEqualTo(Kind.WORKER_DIED);
    assertThat(rig.dispatcher.streams).hasSize(1);
  }

  @Test
  void aCancelledSessionIsNotRetried() {
    SessionRig rig = SessionRig.opened();
    rig.session.cancel();

    rig.stream.listener.onFailure(stale());

    assertThat(rig.pullFailure().kind()).isEqualTo(Kind.CANCELLED);
    assertThat(rig.dispatcher.streams).hasSize(1);
    rig.assertEnded(Ending.BROKEN);
  }

  @Test
  void aCancelDuringTheWaitForTheNewWorkerEndsTheSessionAtOnce() {
    SessionRig rig = SessionRig.opened();
    rig.dispatcher.onOpen = stream -> {};
    loseWorker(rig);

    rig.session.cancel();

    assertThat(rig.pullFailure().kind()).isEqualTo(Kind.CANCELLED);
    assertThat(rig.stream.sent).isEmpty();
    rig.assertEnded(Ending.BROKEN);
  }

  @Test
  void whicheverWinsARaceOfTheRetryAndACloseEachStreamIsClosedOnce() {
    for (int run = 0; run < 500; run++) {
      SessionRig rig = SessionRig.opened();
      rig.stream.answeringCancel();
      rig.dispatcher.onOpen = stream -> stream.answeringCancel().listener.onReady();

      Background<?> loss = Background.run(() -> rig.stream.listener.onFailure(stale()));
      IntStream.range(0, run).forEach(i -> Thread.yield());
      rig.session.close();
      loss.get();

      assertThat(rig.pullFailure().kind()).isEqualTo(Kind.CANCELLED);
      assertThat(rig.releases).hasValue(1);
      for (FakeStream stream : rig.dispatcher.streams) {
        assertThat(stream.endings).hasSize(1);
        assertThat(stream.breaches).isEmpty();
      }
    }
  }

  @Test
  void aDispatcherThatThrowsOnTheRetryFailsTheSessionAndNoStreamIsClosedTwice() {
    SessionRig rig = SessionRig.opened();
    rig.dispatcher.onOpen =
        stream -> {
          throw new IllegalStateException("No more.");
        };

    rig.stream.listener.onFailure(stale());

    assertThat(rig.pullFailure().kind()).isEqualTo(Kind.DISPATCHER);
    rig.assertEnded(Ending.BROKEN);
  }
}
