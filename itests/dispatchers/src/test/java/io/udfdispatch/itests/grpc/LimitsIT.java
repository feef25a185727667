package io.udfdispatch.itests.grpc;

import static io.udfdispatch.itests.grpc.Scripts.FUNCTION;
import static io.udfdispatch.itests.grpc.Scripts.MIB;
import static io.udfdispatch.itests.grpc.Scripts.expect;
import static io.udfdispatch.itests.grpc.Scripts.failure;
import static io.udfdispatch.itests.grpc.Scripts.input;
import static io.udfdispatch.itests.grpc.Scripts.udf;
import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.api.InputSource;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.api.WorkerSession;
import io.udfdispatch.itests.grpc.worker.ScriptedWorker;
import java.io.ByteArrayOutputStream;
import java.util.logging.Handler;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;
import java.util.logging.StreamHandler;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A large message works, or its error names the limit and whose it is. */
class LimitsIT {
  private static final int HOST_LIMIT = 128 * MIB;

  @RegisterExtension final Rig rig = new Rig();

  @Test
  void aStockWorkerTakesJustUnderFourMebibytes() {
    int size = (int) (3.9 * MIB);
    try (WorkerSession session = rig.open("init echo")) {
      expect(session, input(size, size), size, size);
    }
  }

  @ParameterizedTest
  @ValueSource(doubles = {4.1, 64})
  void aStockWorkersRefusalNamesItsOwnLimit(double mebibytes) {
    try (WorkerSession session = rig.open("init echo")) {
      UdfException failure = failure(session, input((int) (mebibytes * MIB)));

      assertThat(failure.summary()).contains(FUNCTION, "the worker's own limit", "4 MiB");
      assertThat(failure.kind()).isEqualTo(Kind.LIMIT);
      assertThat(failure.isRetryable()).isFalse();
    }
  }

  @Test
  void aWorkerWithoutThatLimitTakesSixtyFourMebibytes() {
    try (WorkerSession session =
        rig.open(rig.worker(ScriptedWorker.LARGE_MESSAGES), udf("init echo"))) {
      expect(session, input(64 * MIB, 1, 64 * MIB), 64 * MIB, 1, 64 * MIB);
    }
  }

  @Test
  void theHostTakesAnOutputOfExactlyItsLimit() {
    try (WorkerSession session = rig.open("init data:" + HOST_LIMIT + " sink")) {
      expect(session, InputSource.empty(), HOST_LIMIT);
    }
  }

  /** The first is refused once it is read, and the second by its length alone. */
  @ParameterizedTest
  @ValueSource(ints = {1, MIB})
  void aLargerOutputNamesTheHostsLimitAndFloodsNoLog(int excess) {
    ByteArrayOutputStream log = new ByteArrayOutputStream();
    Handler handler = new StreamHandler(log, new SimpleFormatter());
    Logger.getLogger("").addHandler(handler);
    try (WorkerSession session = rig.open("init data:" + (HOST_LIMIT + excess) + " sink")) {
      UdfException failure = failure(() -> session.pull(Scripts.SILENCE));

      assertThat(failure.summary())
          .contains(FUNCTION, "this host's limit of 128 MiB", "maxMessageBytes");
      assertThat(failure.kind()).isEqualTo(Kind.LIMIT);
      Rig.eventually(rig::assertNoWorkerLeft);
    } finally {
      Logger.getLogger("").removeHandler(handler);
      handler.close();
    }
    assertThat(log.toString()).isEmpty();
  }
}
