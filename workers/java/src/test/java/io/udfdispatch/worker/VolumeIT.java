package io.udfdispatch.worker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.protobuf.ByteString;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import org.apache.spark.udf.worker.Init;
import org.apache.spark.udf.worker.UdfResponse;
import org.apache.spark.udf.worker.UserError;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class VolumeIT {
  private static final int MEBIBYTE_ROWS = 1 << 17;
  private static final int MEBIBYTES = 400;
  private static final String[] SMALL_MEMORY = {"-Xmx96m", "-XX:MaxDirectMemorySize=96m"};

  @TempDir Path folder;

  @Test
  void engineIsHeldBackWhileTheFunctionDoesNotRead() throws IOException {
    String body =
        """
        while (!Files.exists(file(context, "go"))) Thread.sleep(10);
        for (var batch : input) {}
        """;
    try (WorkerProcess worker = WorkerProcess.start(folder, SMALL_MEMORY)) {
      Call call = worker.open(Functions.stream(body).putSessionConf("folder", folder.toString()));
      ByteString batch = Numbers.batch(new long[MEBIBYTE_ROWS]);
      AtomicInteger sent = new AtomicInteger();
      Callable<Integer> sendWhatFits =
          () -> {
            for (; sent.get() < MEBIBYTES && call.grpc.isReady(); sent.incrementAndGet()) {
              call.data(batch);
            }
            return sent.get();
          };
      assertThat(awaitStandstill(sendWhatFits)).isBetween(1, 40);
      assertThat(worker.metric("sessions")).isEqualTo(1);
      Files.createFile(folder.resolve("go"));
      await()
          .atMost(WorkerProcess.PATIENCE)
          .pollInterval(Duration.ofMillis(1))
          .until(sendWhatFits, count -> count == MEBIBYTES);
      assertThat(call.finish().expectFinished().getMetricsMap())
          .containsEntry("batches_in", "" + MEBIBYTES);
      worker.assertIdle();
    }
  }

  @Test
  void functionIsHeldBackWhileTheEngineDoesNotRead() throws IOException {
    String body =
        """
        Files.createFile(file(context, "sent"));
        while (true) {
          output.accept(numbers(context, new long[1 << 17]));
          Files.write(file(context, "sent"), new byte[1], StandardOpenOption.APPEND);
        }
        """;
    try (WorkerProcess worker = WorkerProcess.start(folder, SMALL_MEMORY)) {
      Call call = worker.open(Functions.stream(body).putSessionConf("folder", folder.toString()));
      Functions.awaitFile(folder, "sent");
      assertThat(awaitStandstill(() -> (int) Files.size(folder.resolve("sent")))).isBetween(1, 40);
      for (int i = 0; i < MEBIBYTES; i++) {
        call.expectData();
      }
      assertThat(worker.metric("arrow_bytes")).isLessThan(8 << 20);
      call.cancel();
      WorkerProcess.eventually(() -> worker.metric("functions_running") == 0);
      UdfResponse response = call.next();
      while (response.hasData()) {
        response = call.next();
      }
      assertThat(response.getControl().hasCancel()).isTrue();
      worker.assertIdle();
    }
  }

  @Test
  void functionMayKeepMoreInputThanTheTransportHasMemory() throws IOException {
    int batches = 150;
    String body =
        """
        List<BigIntVector> kept = new ArrayList<>();
        for (var batch : input) {
          var pair = batch.getVector(0).getTransferPair(context.allocator());
          pair.transfer();
          kept.add((BigIntVector) pair.getTo());
          output.accept(numbers(context, kept.size()));
        }
        output.accept(numbers(context, kept.stream().mapToLong(vector -> vector.get(7)).toArray()));
        """;
    try (WorkerProcess worker = WorkerProcess.start(folder, SMALL_MEMORY)) {
      Call call = worker.open(Functions.stream(body));
      long[] values = new long[MEBIBYTE_ROWS];
      for (int number = 1; number <= batches; number++) {
        values[7] = number;
        call.numbers(values).expectNumbers(number);
      }
      call.finish().expectNumbers(LongStream.rangeClosed(1, batches).toArray()).expectFinished();
      worker.assertIdle();
    }
  }

  @Test
  void functionThatFillsTheHeapFailsOrEndsTheWorkerButNeverHangs() throws Exception {
    List<String> bodies =
        List.of(
            "return numbers(context, new long[1 << 28]);",
            "while (true) mine = new Object[] {mine};",
            "while (true) ours = new Object[] {ours};");
    String members = "Object mine; static Object ours; public void close() {}";
    try (WorkerProcess worker = WorkerProcess.start(folder, "-Xmx40m", "-XX:+UseSerialGC")) {
      for (String body : bodies) {
        UserError error =
            worker.open(Functions.batch(body, members)).numbers(1).failure().getUser();
        assertThat(error.getErrorClass()).as(body).isEqualTo("OutOfMemoryError");
        assertThat(error.getMessage()).contains("-Xmx");
      }
      String other = "throw new OutOfMemoryError(\"Metaspace\");";
      assertThat(worker.open(Functions.batch(other)).numbers(1).failure().getUser().getMessage())
          .isEqualTo("Metaspace");
      worker.open(Functions.identity()).numbers(7).finish().expectNumbers(7).expectFinished();
      assertThat(worker.metric("arrow_bytes")).isZero();

      // A thread with such a name stands in for the event loop.
      String starved =
          """
          new Thread(() -> { while (true) ours = new Object[] {ours}; }, "udf-loop").start();
          Thread.sleep(Long.MAX_VALUE);
          return batch;
          """;
      worker.open(Functions.batch(starved, members)).numbers(1);
      assertThat(worker.exitCode()).isEqualTo(1);
      assertThat(worker.output()).contains("out of memory", "-Xmx");
    }
  }

  @Test
  void batchesPassUpToTheLimitAndAreRefusedBeyondIt() throws IOException {
    try (WorkerProcess worker = WorkerProcess.start(folder, "-Xmx1g")) {
      long[] values = LongStream.range(0, 125L * MEBIBYTE_ROWS).toArray();
      Call call = worker.open(Functions.identity()).numbers(values).finish();
      assertThat(Arrays.equals(Numbers.values(call.expectData()), values)).isTrue();
      call.expectFinished();

      call = worker.open(Functions.batch("return numbers(context, new long[1 << 24]);"));
      assertThat(call.numbers(1).failure().getUser().getMessage()).contains("128 MiB");

      for (int size : new int[] {(128 << 20) + 1, 140 << 20}) {
        call = worker.open(Functions.identity()).data(ByteString.copyFrom(new byte[size]));
        assertThat(call.expectError().getProtocol().getMessage()).contains("128 MiB");
        call.expectCancelled();
      }

      Init.Builder large = Functions.payload("java-jar", ByteString.copyFrom(new byte[130 << 20]));
      call = new Call(worker.channel(), "gzip").send(large);
      assertThat(call.expectRefused().getProtocol().getMessage()).contains("128 MiB");
      call.expectCancelled();
      call = new Call(worker.channel(), "gzip").send(Functions.identity());
      call.expectAccepted();
      call.numbers(7).finish().expectNumbers(7).expectFinished();
      worker.assertIdle();
    }
  }

  @Test
  void engineSetsTheLimitForBothDirections() throws IOException {
    String key = "udfdispatch.max-message-bytes";
    try (WorkerProcess worker = WorkerProcess.start(folder, "-Xmx1g")) {
      ByteString large = Numbers.batch(new long[140 * MEBIBYTE_ROWS]);
      Call call = worker.open(Functions.identity().putSessionConf(key, "99999999999"));
      assertThat(call.data(large).finish().expectData().size()).isGreaterThan(140 << 20);
      call.expectFinished();

      call = worker.open(Functions.identity().putSessionConf(key, "1024")).numbers(new long[200]);
      assertThat(call.expectError().getProtocol().getMessage())
          .contains("limit of 1 KiB", "maxMessageBytes", key);
      call.expectCancelled();
      Init.Builder growing = Functions.batch("return numbers(context, new long[200]);");
      call = worker.open(growing.putSessionConf(key, "1024")).numbers(1);
      assertThat(call.failure().getUser().getMessage())
          .contains("limit of 1 KiB", "maxMessageBytes");

      for (String wrong : List.of("", "0", "-1", "1e9", "200 MB")) {
        call = worker.call().send(Functions.identity().putSessionConf(key, wrong));
        assertThat(call.refusal().getProtocol().getMessage()).contains(key, "positive decimal");
      }
      worker.assertIdle();
    }
  }

  @Test
  void messageThatTheWorkerHasNoMemoryForFailsOnlyItsSession() throws IOException {
    try (WorkerProcess worker = WorkerProcess.start(folder, SMALL_MEMORY)) {
      // Compressed, so that gRPC's own buffers do not run out first.
      Call call = new Call(worker.channel(), "gzip").send(Functions.identity());
      call.expectAccepted();
      call.numbers(new long[55 * MEBIBYTE_ROWS]);
      assertThat(call.expectError().getProtocol().getMessage()).contains("no memory", "-Xmx");
      call.expectCancelled();
      worker.open(Functions.identity()).numbers(7).finish().expectNumbers(7).expectFinished();
    }
  }

  /** The count, once it is positive and has not moved for a second. */
  private static int awaitStandstill(Callable<Integer> count) {
    AtomicInteger last = new AtomicInteger();
    await()
        .atMost(WorkerProcess.PATIENCE)
        .pollInterval(Duration.ofMillis(5))
        .during(Duration.ofSeconds(1))
        .until(count, now -> last.getAndSet(now) == now && now > 0);
    return last.get();
  }
}
