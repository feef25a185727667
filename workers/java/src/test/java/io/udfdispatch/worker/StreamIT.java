package io.udfdispatch.worker;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnknownFieldSet;
import java.net.UnixDomainSocketAddress;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.spark.udf.worker.DataRequest;
import org.apache.spark.udf.worker.Init;
import org.apache.spark.udf.worker.UdfRequest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StreamIT extends SharedWorker {
  private static final String FAILING_CLOSE =
      "public void close() { throw new IllegalStateException(\"in close\"); }";

  @Test
  void orderIsKeptAndCounted() {
    Call call = worker.open(Functions.identity());
    LongStream.range(0, 500).forEach(n -> call.numbers(n, -n));
    call.finish();
    LongStream.range(0, 500).forEach(n -> call.expectNumbers(n, -n));
    assertThat(call.expectFinished().getMetricsMap())
        .containsEntry("batches_in", "500")
        .containsEntry("rows_out", "1000");
  }

  @Test
  void finishWithNoInput() {
    assertThat(worker.open(Functions.identity()).finish().expectFinished().hasError()).isFalse();
  }

  @Test
  void halfCloseAfterFinishLosesNothing() {
    Call call = worker.open(Functions.identity()).numbers(1).finish();
    call.grpc.halfClose();
    call.expectNumbers(1).expectFinished();
  }

  @Test
  void unknownFieldsBesideDataAreTolerated() {
    UnknownFieldSet unknown =
        UnknownFieldSet.newBuilder()
            .addField(77, UnknownFieldSet.Field.newBuilder().addVarint(1).build())
            .build();
    DataRequest.Builder data =
        DataRequest.newBuilder().setData(Numbers.batch(3)).setUnknownFields(unknown);
    Call call = worker.open(Functions.identity());
    call.send(UdfRequest.newBuilder().setData(data).build());
    call.finish().expectNumbers(3).expectFinished();
  }

  @Test
  void cancelBeforeFinishReportsMetricsSoFar() {
    Call call = worker.open(Functions.identity()).numbers(1).expectNumbers(1);
    assertThat(call.cancel().expectCancelled().getMetricsMap()).containsEntry("rows_in", "1");
  }

  @Test
  void cancelAfterFinishInterruptsABusyFunction() {
    Call call = worker.open(Functions.sleeper(folder)).numbers(1).numbers(2).finish();
    Functions.awaitFile(folder, "busy");
    assertThat(call.cancel().expectCancelled().hasError()).isFalse();
    assertThat(folder.resolve("interrupted")).exists();
  }

  @Test
  void cancelAfterFinishResponseIsIgnored() {
    Call call = worker.open(Functions.identity()).finish();
    WorkerProcess.eventually(() -> worker.metric("sessions") == 0);
    call.cancel().expectFinished();
  }

  @Test
  void heartbeatAndOtherSessionsAreServedWhileAFunctionIsBusy() {
    Call busy = worker.open(Functions.sleeper(folder)).numbers(1);
    Functions.awaitFile(folder, "busy");
    assertThat(worker.metric("sessions")).isEqualTo(1);
    List<Call> calls = Stream.generate(() -> worker.open(Functions.identity())).limit(4).toList();
    for (long round = 0; round < 20; round++) {
      for (int i = 0; i < calls.size(); i++) {
        calls.get(i).numbers(i, round);
      }
      for (int i = 0; i < calls.size(); i++) {
        calls.get(i).expectNumbers(i, round);
      }
    }
    calls.forEach(call -> call.finish().expectFinished());
    busy.cancel().expectCancelled();
  }

  @Test
  void droppedConnectionStopsTheFunction() {
    worker.channel();
    var other = worker.connect(UnixDomainSocketAddress.of(worker.socket()));
    Call call = new Call(other).send(Functions.sleeper(folder));
    call.expectAccepted();
    call.numbers(1).numbers(2);
    Functions.awaitFile(folder, "busy");
    other.shutdownNow();
    Functions.awaitFile(folder, "interrupted");
  }

  @Test
  void errorFollowsEarlierOutputAndDataInFlightIsDiscarded() {
    Call call =
        worker.open(
            Functions.batch("if (first(batch) == 2) throw new Exception(\"two\"); return batch;"));
    call.numbers(1).numbers(2).numbers(3).expectNumbers(1);
    assertThat(call.expectError().getUser().getMessage()).isEqualTo("two");
    ByteString mebibyte = Numbers.batch(new long[1 << 17]);
    IntStream.range(0, 40).forEach(i -> call.data(mebibyte));
    assertThat(call.finish().cancel().expectCancelled().hasError()).isFalse();
    worker.open(Functions.identity()).numbers(4).finish().expectNumbers(4).expectFinished();
  }

  @Test
  void secondInitIsAViolation() {
    Call call = worker.open(Functions.identity()).send(Functions.identity());
    assertThat(call.expectError().getProtocol().getMessage()).contains("second Init");
    call.expectCancelled();
  }

  @Test
  void chunkInTheDataPhaseIsAViolation() {
    Call call = worker.open(Functions.identity()).chunk(ByteString.copyFromUtf8("x"), true);
    assertThat(call.expectError().getProtocol().getMessage())
        .isEqualTo("PayloadChunk arrived after InitResponse");
    call.expectCancelled();
  }

  @Test
  void violationAfterFinishTravelsInTheTerminator() {
    Call call = worker.open(Functions.sleeper(folder)).numbers(1).finish().numbers(2);
    assertThat(call.expectCancelled().getError().getProtocol().getMessage())
        .isEqualTo("DataRequest arrived after Finish");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "this is no Arrow message"})
  void dataThatIsNotArrowIsTheEnginesFault(String data) {
    Call call = worker.open(Functions.identity()).data(ByteString.copyFromUtf8(data));
    assertThat(call.failure().getProtocol().getMessage()).contains("Malformed Arrow message");
  }

  @Test
  void errorInCloseTravelsInEitherTerminator() {
    Init.Builder init = Functions.batch("return batch;", FAILING_CLOSE);
    assertThat(worker.open(init).finish().expectFinished().getError().getUser().getMessage())
        .isEqualTo("in close");
    assertThat(worker.open(init).cancel().expectCancelled().getError().getUser().getMessage())
        .isEqualTo("in close");
  }

  @Test
  void sessionsBeyondTheLimitAreRefused() {
    List<Call> calls = Stream.generate(worker::call).limit(256).toList();
    WorkerProcess.eventually(() -> worker.metric("sessions") == 256);
    Call extra = worker.call();
    assertThat(extra.expectRefused().getWorker().getMessage()).contains("limit of 256");
    extra.expectCancelled();
    calls.forEach(call -> call.cancel().expectCancelled());
  }
}
