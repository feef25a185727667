package io.udfdispatch.worker;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import java.util.function.Consumer;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import org.apache.spark.udf.worker.Init;
import org.apache.spark.udf.worker.UdfRequest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class HandshakeIT extends SharedWorker {
  private static final ByteString SOURCE = Functions.identity().getUdf().getPayload();

  private static Init.Builder chunked(ByteString inline) {
    CRC32 crc = new CRC32();
    crc.update(SOURCE.toByteArray());
    Init.Builder init = Functions.payload("java-source", inline).setIsChunkingPayload(true);
    init.getUdfBuilder().setPayloadSize(SOURCE.size()).setPayloadCrc32((int) crc.getValue());
    return init;
  }

  private static void assertEchoes(Call call) {
    assertThat(call.expectAccepted().hasData()).isFalse();
    call.numbers(7).finish().expectNumbers(7).expectFinished();
  }

  private static String protocolRefusal(Call call) {
    return call.refusal().getProtocol().getMessage();
  }

  @Test
  void payloadInlineAndNoVersionIsAccepted() {
    assertEchoes(worker.call().send(Functions.identity().clearProtocolVersion()));
  }

  @Test
  void payloadInOneChunk() {
    assertEchoes(worker.call().send(chunked(ByteString.EMPTY)).chunk(SOURCE, true));
  }

  @Test
  void payloadInManyChunksFollowsItsInlinePart() {
    Call call = worker.call().send(chunked(SOURCE.substring(0, 10)));
    for (int i = 10; i < SOURCE.size(); i++) {
      call.chunk(SOURCE.substring(i, i + 1), i == SOURCE.size() - 1);
    }
    assertEchoes(call);
  }

  @Test
  void sizeMismatchNamesBothSizes() {
    Call call = worker.call().send(chunked(ByteString.EMPTY)).chunk(SOURCE.substring(0, 5), true);
    assertThat(protocolRefusal(call)).contains("has 5 bytes", "says " + SOURCE.size());
  }

  @Test
  void checksumIsVerifiedInlineToo() {
    Init.Builder init = Functions.identity();
    init.getUdfBuilder().setPayloadCrc32(0xdeadbeef);
    assertThat(protocolRefusal(worker.call().send(init))).contains("CRC32", "deadbeef");
  }

  @Test
  void emptyChunkIsRefused() {
    Call call = worker.call().send(chunked(SOURCE)).chunk(ByteString.EMPTY, true);
    assertThat(protocolRefusal(call)).contains("PayloadChunk has no data");
  }

  @Test
  void payloadBeyondTheLimitIsRefused() {
    Init.Builder init = chunked(ByteString.EMPTY);
    init.getUdfBuilder().setPayloadSize((1L << 30) + 1);
    assertThat(protocolRefusal(worker.call().send(init).chunk(SOURCE, true))).contains("1 GiB");
  }

  @Test
  void unsupportedVersionIsRefused() {
    Call call = worker.call().send(Functions.identity().setProtocolVersion(2));
    assertThat(protocolRefusal(call)).contains("version 2");
  }

  @Test
  void refusalIsNotSentBeforeTheLastChunk() {
    Call call = worker.call().send(chunked(ByteString.EMPTY).setProtocolVersion(2));
    call.chunk(SOURCE, false).cancel().expectCancelled();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 99})
  void dataFormatOtherThanArrowIsRefused(int format) {
    Call call = worker.call().send(Functions.identity().setDataFormatValue(format));
    assertThat(protocolRefusal(call)).contains("Data format " + format, "ARROW");
  }

  @Test
  void initWithoutPayloadIsRefused() {
    assertThat(protocolRefusal(worker.call().send(Functions.identity().clearUdf())))
        .contains("no payload format");
  }

  @Test
  void schemaThatIsNotArrowIsRefused() {
    Init.Builder init = Functions.identity().setInputSchema(ByteString.copyFromUtf8("n bigint"));
    assertThat(protocolRefusal(worker.call().send(init))).contains("schema in Init");
  }

  @Test
  void cancelBeforeInit() {
    assertThat(worker.call().cancel().expectCancelled().hasError()).isFalse();
  }

  @Test
  void cancelBetweenChunks() {
    Call call = worker.call().send(chunked(ByteString.EMPTY)).chunk(SOURCE.substring(0, 9), false);
    assertThat(call.cancel().expectCancelled().hasError()).isFalse();
  }

  @Test
  void cancelInterruptsAConstructor() {
    String members =
        "public void close() {} public Tip() throws Exception { Files.createFile(Path.of(\"%s\"));"
            + " Thread.sleep(Long.MAX_VALUE); }";
    Call call = worker.call();
    call.send(Functions.batch("return batch;", members.formatted(folder.resolve("busy"))));
    Functions.awaitFile(folder, "busy");
    call.cancel().expectCancelled();
  }

  static Stream<Arguments> earlyMessages() {
    return Stream.of(
        early("DataRequest arrived before Init", call -> call.numbers(1)),
        early("Finish arrived before Init", Call::finish),
        early("PayloadChunk arrived before Init", call -> call.chunk(SOURCE, true)),
        early("Finish arrived before the last", call -> call.send(chunked(SOURCE)).finish()),
        early("A second Init", call -> call.send(chunked(SOURCE)).send(chunked(SOURCE))),
        early("request is empty", call -> call.send(UdfRequest.getDefaultInstance())),
        early("without Finish or Cancel", call -> call.grpc.halfClose()));
  }

  private static Arguments early(String message, Consumer<Call> send) {
    return Arguments.of(message, send);
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("earlyMessages")
  void violationInTheInitPhaseTravelsInInitResponse(String message, Consumer<Call> send) {
    Call call = worker.call();
    send.accept(call);
    assertThat(call.expectRefused().getProtocol().getMessage()).contains(message);
    call.expectCancelled();
  }
}
