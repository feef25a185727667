package io.udfdispatch.itests.grpc;

import static io.udfdispatch.itests.grpc.Scripts.FUNCTION;
import static io.udfdispatch.itests.grpc.Scripts.SILENCE;
import static io.udfdispatch.itests.grpc.Scripts.batch;
import static io.udfdispatch.itests.grpc.Scripts.failure;
import static io.udfdispatch.itests.grpc.Scripts.input;
import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.api.InputSource;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.api.WorkerSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The engine's side of the protocol, as a worker sees it on the wire. */
class ProtocolIT {
  @RegisterExtension final Rig rig = new Rig();

  @ParameterizedTest
  @CsvSource({
    "data:10, sent data before InitResponse",
    "finished, sent FinishResponse before InitResponse",
    "cancelled, sent CancelResponse before InitResponse",
    "empty, sent an empty message",
    "end, ended the stream without answering Init",
    "init finished, sent FinishResponse before Finish",
    "init end, ended the stream without a terminator",
  })
  void aMessageOutOfOrderFailsTheSessionAndEndsTheWorker(String script, String deed) {
    try (WorkerSession session = rig.open(script)) {
      UdfException failure = failure(session, SILENCE);

      assertThat(failure.summary()).contains(FUNCTION, deed);
      assertThat(failure.kind()).isEqualTo(Kind.PROTOCOL);
      Rig.eventually(rig::assertNoWorkerLeft);
      assertThat(rig.journal().entries("manage")).doesNotContain("SHUTDOWN");
    }
  }

  @Test
  void anErrorBeforeInitResponseFailsWithoutWaitingForATerminator() {
    try (WorkerSession session = rig.open("error:early")) {
      assertThat(failure(session::initData).summary()).contains("early");
      assertThat(session.outcome()).isPresent();
    }
  }

  @Test
  void aFailedInitIsCancelledAndGetsNoInput() {
    try (WorkerSession session = rig.open("init:unloadable sink")) {
      assertThat(failure(session, input(10)).summary()).contains("unloadable");
    }
    assertThat(rig.received()).startsWith("INIT", "CANCEL");
  }

  @Test
  void outputComesBeforeTheErrorWhichOutranksOneInTheTerminator() {
    try (WorkerSession session =
        rig.open("init data:10 error:first until:CANCEL cancelled:second end")) {
      assertThat(session.pull(SILENCE)).contains(batch(0, 10));
      UdfException failure = failure(session, SILENCE);

      assertThat(failure.summary()).isEqualTo(FUNCTION + " failed: ScriptError: first");
      assertThat(failure.kind()).isEqualTo(Kind.FUNCTION);
      assertThat(failure.errorClass()).contains("ScriptError");
      assertThat(failure.traceback()).contains("at the script");
      assertThat(failure.getSuppressed()).singleElement().asString().contains("second");
    }
    rig.awaitNote("manage SHUTDOWN");
  }

  @Test
  void anErrorInFinishResponseIsThrown() {
    try (WorkerSession session = rig.open("init until:FINISH finished:unflushed end")) {
      assertThat(failure(session, input(10)).summary()).contains("unflushed");
    }
  }

  @Test
  void halfCloseWaitsForTheOutcomeAndShutdownFollows() {
    try (WorkerSession session =
        rig.open("init until:FINISH sleep:300 finished until:HALF_CLOSE end")) {
      assertThat(session.pull(input(10))).isEmpty();
    }
    Rig.eventually(rig::assertNoWorkerLeft);

    assertThat(rig.journal().lines())
        .filteredOn(line -> line.matches("(in|out) .*|manage SHUTDOWN"))
        .containsExactly(
            "in INIT",
            "out INIT",
            "in DATA",
            "in FINISH",
            "out FINISH",
            "in HALF_CLOSE",
            "manage SHUTDOWN");
  }

  @Test
  void unknownFieldsAndKindsOfMessageAreSkipped() {
    try (WorkerSession session = rig.open("init future sink")) {
      assertThat(session.pull(SILENCE)).contains(batch(0, 10));
      assertThat(session.pull(SILENCE)).contains(batch(0, 10));
      assertThat(session.pull(InputSource.empty())).isEmpty();
    }
  }

  @Test
  void aHeartbeatReachesTheWorkerBesideAnOpenStream() {
    try (WorkerSession session = rig.open("init echo")) {
      rig.awaitNote("manage HEARTBEAT");

      Scripts.expect(session, input(10), 10);
    }
  }
}
