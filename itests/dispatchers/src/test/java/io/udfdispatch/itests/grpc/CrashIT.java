package io.udfdispatch.itests.grpc;

import static io.udfdispatch.itests.grpc.Scripts.FUNCTION;
import static io.udfdispatch.itests.grpc.Scripts.MIB;
import static io.udfdispatch.itests.grpc.Scripts.SILENCE;
import static io.udfdispatch.itests.grpc.Scripts.failure;
import static io.udfdispatch.itests.grpc.Scripts.input;
import static io.udfdispatch.itests.grpc.Scripts.udf;
import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.api.InputSource;
import io.udfdispatch.api.Udf;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.api.WorkerSession;
import io.udfdispatch.api.WorkerSpecification.Connection;
import io.udfdispatch.itests.grpc.worker.ScriptedWorker;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** A stream that breaks says why. */
class CrashIT {
  @RegisterExtension final Rig rig = new Rig();

  @ParameterizedTest
  @EnumSource
  void anExitAmidInputReportsItsCode(Connection connection) {
    Udf.Builder exits = udf("init until:DATA print:last-words exit:3");
    try (WorkerSession session = rig.open(rig.worker().connection(connection), exits)) {
      UdfException failure = failure(session, input(Scripts.times(100, MIB)));

      assertThat(failure).hasMessageContainingAll(FUNCTION, "exited with code 3", "last-words");
      assertThat(failure.kind()).isEqualTo(Kind.WORKER_DIED);
      assertThat(failure.exitCode()).hasValue(3);
    }
  }

  @Test
  void aKillAmidOutputReportsItsSignalAndTheNextCallWorks() {
    try (WorkerSession session = rig.open("init print:last-words data:1000x1048576")) {
      session.pull(SILENCE);
      rig.killWorker();
      UdfException failure = failure(session, SILENCE);

      assertThat(failure).hasMessageContainingAll(FUNCTION, "killed by SIGKILL", "last-words");
      assertThat(failure.signal()).contains("SIGKILL");
      assertThat(failure.isRetryable()).isTrue();
    }
    try (WorkerSession next = rig.open("init echo")) {
      Scripts.expect(next, input(10), 10);
    }
  }

  @Test
  void aWorkerThatLeavesAfterItsTerminatorLosesNoOutputToASlowCaller() {
    // A little more than is in flight, so the terminator waits in the transport.
    try (WorkerSession session =
        rig.open("init until:FINISH data:19x1048576 finished end flush exit:0")) {
      Scripts.assertIntact(session.pull(InputSource.empty()).orElseThrow(), 0, MIB);
      Rig.eventually(rig::assertNoWorkerLeft);

      for (int number = 1; number < 19; number++) {
        Scripts.assertIntact(session.pull(SILENCE).orElseThrow(), number, MIB);
      }
      assertThat(session.pull(SILENCE)).isEmpty();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "INTERNAL, TRANSPORT, failed (INTERNAL)",
    "UNAUTHENTICATED, WORKER, refused this host",
    "RESOURCE_EXHAUSTED, LIMIT, has reached a limit of its own",
  })
  void aStatusFromALivingWorkerIsExplained(String status, Kind kind, String words) {
    try (WorkerSession session = rig.open("end:" + status)) {
      UdfException failure = failure(session, SILENCE);

      assertThat(failure.summary()).contains(FUNCTION, words);
      assertThat(failure.kind()).isEqualTo(kind);
      assertThat(failure.isRetryable()).isEqualTo(kind != Kind.WORKER);
    }
  }

  @Test
  void aServerOfSomethingElseIsCalledNoWorker() {
    UdfException failure =
        failure(() -> rig.open(rig.worker(ScriptedWorker.NO_SERVICE), udf("init")).initData());

    assertThat(failure.summary()).contains("is no UDF worker", "UdfWorker/Execute");
  }
}
