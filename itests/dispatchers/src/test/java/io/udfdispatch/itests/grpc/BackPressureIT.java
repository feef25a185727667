package io.udfdispatch.itests.grpc;

import static io.udfdispatch.itests.grpc.Scripts.MIB;
import static io.udfdispatch.itests.grpc.Scripts.batch;
import static io.udfdispatch.itests.grpc.Scripts.expect;
import static io.udfdispatch.itests.grpc.Scripts.times;
import static io.udfdispatch.itests.grpc.Scripts.udf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.udfdispatch.api.Input;
import io.udfdispatch.api.InputBatch;
import io.udfdispatch.api.InputSource;
import io.udfdispatch.api.Udf;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.api.WorkerSession;
import io.udfdispatch.fixtures.Background;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Each side stops the other after a bounded number of bytes, and loses none when it resumes. */
class BackPressureIT {
  private static final int BATCHES = 100;

  // In MiB: what waits in the host, and at most what HTTP/2's window and gRPC hold beside it.
  private static final int QUEUED_INPUT = 1;
  private static final int QUEUED_OUTPUT = 16;
  private static final int UNDER_WAY = 14;

  @RegisterExtension final Rig rig = new Rig();

  private final AtomicInteger taken = new AtomicInteger();
  private final InputSource counted =
      () -> taken.get() < BATCHES ? InputBatch.of(batch(taken.getAndIncrement(), MIB)) : Input.END;

  @Test
  void aWorkerThatDoesNotReadStopsTheInput() throws IOException {
    Path gate = rig.folder().resolve("gate");
    Udf.Builder udf = udf("init await:gate echo").sessionConf("gate", gate.toString());
    try (WorkerSession session = rig.open(rig.worker(), udf)) {
      Background<?> caller = Background.run(() -> expect(session, counted, times(BATCHES, MIB)));

      assertLevelsOff(QUEUED_INPUT, taken::get);
      Files.createFile(gate);
      caller.get();
    }
  }

  @Test
  void aCallerThatDoesNotPullStopsTheWorker() {
    try (WorkerSession session = rig.open("init data:" + BATCHES + "x" + MIB + " sink")) {
      assertLevelsOff(
          QUEUED_OUTPUT, () -> Collections.frequency(rig.journal().entries("out"), "DATA"));

      expect(session, InputSource.empty(), times(BATCHES, MIB));
    }
  }

  @Test
  void aCancelOvertakesTheInputThatIsQueued() throws IOException {
    Path gate = rig.folder().resolve("gate");
    Udf.Builder udf = udf("init await:gate sink").sessionConf("gate", gate.toString());
    try (WorkerSession session = rig.open(rig.worker(), udf)) {
      Background<?> caller = Background.call(() -> session.pull(counted));
      assertLevelsOff(QUEUED_INPUT, taken::get);

      session.cancel();
      Files.createFile(gate);

      assertThat(caller.failure(UdfException.class).kind()).isEqualTo(Kind.CANCELLED);
      assertThat(rig.received()).contains("CANCEL");
      assertThat(Collections.frequency(rig.received(), "DATA")).isLessThan(taken.get());
    }
  }

  @Test
  void aCancelIsAnsweredFromBehindOutputThatNobodyPulls() {
    WorkerSession session = rig.open("init data:" + BATCHES + "x" + MIB + " sink");
    Rig.eventually(
        () -> assertThat(rig.journal().entries("out")).hasSizeGreaterThan(QUEUED_OUTPUT));

    session.close();

    assertThat(session.outcome().orElseThrow().metrics()).containsKey("bytes");
  }

  private static void assertLevelsOff(int queued, IntSupplier mebibytes) {
    await()
        .atMost(Rig.PATIENCE)
        .during(Duration.ofSeconds(1))
        .untilAsserted(
            () -> assertThat(mebibytes.getAsInt()).isBetween(queued, queued + UNDER_WAY));
  }
}
