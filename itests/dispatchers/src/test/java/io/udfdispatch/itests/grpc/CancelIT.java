package io.udfdispatch.itests.grpc;

import static io.udfdispatch.itests.grpc.Scripts.SILENCE;
import static io.udfdispatch.itests.grpc.Scripts.failure;
import static io.udfdispatch.itests.grpc.Scripts.udf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.udfdispatch.api.InputSource;
import io.udfdispatch.api.Udf;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.api.WorkerSession;
import io.udfdispatch.fixtures.Background;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each way of giving up on a session, and what the worker hears of it. */
class CancelIT {
  private static final Duration BRIEF = Duration.ofMillis(300);

  @RegisterExtension final Rig rig = new Rig();

  @Test
  void initPrecedesTheOnlyCancel() {
    try (WorkerSession session = rig.open("until:CANCEL cancelled until:HALF_CLOSE end")) {
      session.cancel();
      session.cancel();
      rig.release();
    }
    Rig.eventually(rig::assertNoWorkerLeft);

    assertThat(rig.received()).containsExactly("INIT", "CANCEL", "HALF_CLOSE");
  }

  @ParameterizedTest
  @ValueSource(strings = {"finished", "cancelled"})
  void aCancelAfterFinishTakesEitherTerminator(String terminator) {
    try (WorkerSession session = rig.open("init until:CANCEL " + terminator + " end")) {
      Background<?> caller = Background.call(() -> session.pull(InputSource.empty()));
      rig.awaitNote("in FINISH");
      session.cancel();

      assertThat(caller.failure(UdfException.class).kind()).isEqualTo(Kind.CANCELLED);
    }
    rig.awaitNote("manage SHUTDOWN");
  }

  @Test
  void aWorkerThatDoesNotAnswerIsKilled() {
    try (WorkerSession session = rig.open(rig.worker(), udf("init").cancelTimeout(BRIEF))) {
      session.initData();
      session.cancel();

      UdfException failure = failure(session, SILENCE);
      assertThat(failure.kind()).isEqualTo(Kind.CANCELLED);
      assertThat(failure.getSuppressed())
          .singleElement()
          .asString()
          .contains("did not answer the cancel within 300 ms");
      Rig.eventually(rig::assertNoWorkerLeft);
      assertThat(rig.journal().entries("manage")).doesNotContain("SHUTDOWN");
    }
  }

  @Test
  void inputThatThrowsCancelsAndIsRethrown() {
    IllegalStateException thrown = new IllegalStateException("The disk is gone.");
    InputSource broken =
        () -> {
          throw thrown;
        };
    try (WorkerSession session = rig.open("init sink")) {
      assertThatThrownBy(() -> session.pull(broken)).isSameAs(thrown);
      rig.awaitNote("in CANCEL");
    }
  }

  @Test
  void closeFromAnotherThreadWakesABlockedInit() {
    WorkerSession session = rig.open("sink");
    Background<?> caller = Background.call(session::initData).awaitBlocked();

    session.close();

    assertThat(caller.failure(UdfException.class).kind()).isEqualTo(Kind.CANCELLED);
  }

  @Test
  void anInterruptCancelsAndStaysSet() {
    try (WorkerSession session = rig.open("init sink")) {
      Background<?> caller = Background.call(() -> session.pull(SILENCE)).awaitBlocked();
      caller.interrupt();

      assertThat(caller.failure(UdfException.class).kind()).isEqualTo(Kind.CANCELLED);
      assertThat(caller.endedInterrupted()).isTrue();
      assertThat(rig.received()).startsWith("INIT", "CANCEL");
    }
  }

  @Test
  void aStalledWorkerTimesOut() {
    Udf.Builder stalls = udf("init").progressTimeout(BRIEF).cancelTimeout(BRIEF);
    try (WorkerSession session = rig.open(rig.worker(), stalls)) {
      assertThat(failure(session, InputSource.empty()).kind()).isEqualTo(Kind.TIMEOUT);
    }
  }
}
