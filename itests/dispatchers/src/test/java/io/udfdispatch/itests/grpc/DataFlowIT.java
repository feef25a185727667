package io.udfdispatch.itests.grpc;

import static io.udfdispatch.itests.grpc.Scripts.MIB;
import static io.udfdispatch.itests.grpc.Scripts.assertIntact;
import static io.udfdispatch.itests.grpc.Scripts.batch;
import static io.udfdispatch.itests.grpc.Scripts.expect;
import static io.udfdispatch.itests.grpc.Scripts.input;
import static io.udfdispatch.itests.grpc.Scripts.times;
import static io.udfdispatch.itests.grpc.Scripts.udf;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.api.InputBatch;
import io.udfdispatch.api.InputSource;
import io.udfdispatch.api.Outcome;
import io.udfdispatch.api.WorkerSession;
import io.udfdispatch.api.WorkerSpecification.Connection;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The shapes that a function's input and output can take, all on the caller's one thread. */
class DataFlowIT {
  @RegisterExtension final Rig rig = new Rig();

  @ParameterizedTest
  @EnumSource
  void batchesOfAnySizeComeBackInOrder(Connection connection) {
    // Among them, the sizes at which a length needs another byte and at which pooling begins.
    IntStream edges =
        IntStream.of(1 << 7, 1 << 14, 1 << 15, 1 << 21)
            .flatMap(edge -> IntStream.rangeClosed(edge - 9, edge + 1));
    int[] sizes = IntStream.concat(edges, new Random(1).ints(200, 1, 300_000)).toArray();

    try (WorkerSession session = rig.open(rig.worker().connection(connection), udf("init echo"))) {
      expect(session, input(sizes), sizes);
      assertThat(session.outcome().orElseThrow().failure()).isEmpty();
    }
  }

  @Test
  void manyTinyBatchesKeepTheirOrder() {
    try (WorkerSession session = rig.open("init echo")) {
      expect(session, input(times(5_000, 8)), times(5_000, 8));
    }
  }

  @Test
  void eachRequestCanDependOnTheLastResponse() {
    try (WorkerSession session = rig.open("init echo")) {
      int count = 0;
      for (int round = 0; round < 200; round++) {
        InputBatch request = InputBatch.of(ByteBuffer.allocate(4).putInt(0, count + 1));
        count = session.pull(InputSource.request(request)).orElseThrow().getInt();
      }
      assertThat(count).isEqualTo(200);
      assertThat(session.pull(InputSource.empty())).isEmpty();
    }
  }

  @Test
  void aGeneratorNeedsNoInput() {
    try (WorkerSession session = rig.open("init data:40x1048576 sink")) {
      expect(session, InputSource.empty(), times(40, MIB));
    }
    assertThat(rig.received()).startsWith("INIT", "FINISH");
  }

  @Test
  void aSinkTakesAllInputInOnePullAndReportsOnIt() {
    try (WorkerSession session = rig.open("init sink")) {
      assertThat(session.pull(input(times(40, MIB)))).isEmpty();

      Outcome outcome = session.outcome().orElseThrow();
      assertThat(outcome.metrics()).isEqualTo(Map.of("bytes", Integer.toString(40 * MIB)));
      assertThat(outcome.finishData()).contains(UTF_8.encode("farewell"));
    }
  }

  @Test
  void twoChainedSessionsCarryMoreThanTheirBuffersHold() {
    int[] sizes = times(150, MIB);
    try (WorkerSession first = rig.open("init echo");
        WorkerSession second = rig.open("init echo")) {
      expect(second, InputSource.outputOf(first, input(sizes)), sizes);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aLentBatchOutlastsItsWorkerAndDispatcher(boolean killed) {
    try (WorkerSession session = rig.open("init data:8x100000 sink")) {
      ByteBuffer lent = session.pull(Scripts.SILENCE).orElseThrow();
      if (killed) {
        rig.killWorker();
      } else {
        session.cancel();
      }
      Rig.eventually(() -> assertThat(session.outcome()).isPresent());
      rig.release();
      Rig.eventually(rig::assertOnlyAnUnclosedSessionIsLeft);

      assertIntact(lent, 0, 100_000);
    }
  }

  @Test
  void aLentBatchIsNotOverwrittenByThoseThatArriveMeanwhile() {
    try (WorkerSession session =
        rig.open("init data:50x100000 error:done until:CANCEL cancelled")) {
      ByteBuffer lent = session.pull(Scripts.SILENCE).orElseThrow();
      Rig.eventually(() -> assertThat(session.outcome()).isPresent());

      assertThat(lent).isEqualTo(batch(0, 100_000));
    }
  }
}
