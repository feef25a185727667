package io.udfdispatch.itests.grpc;

import static io.udfdispatch.itests.grpc.Scripts.MIB;
import static io.udfdispatch.itests.grpc.Scripts.udf;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.udfdispatch.api.Udf;
import io.udfdispatch.api.WorkerSession;
import io.udfdispatch.itests.grpc.worker.Script;
import java.io.IOException;
import java.util.zip.CRC32;
import org.apache.spark.udf.worker.Init;
import org.apache.spark.udf.worker.UDFWorkerDataFormat;
import org.apache.spark.udf.worker.UdfPayload;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a worker gets as Init. It sends that back as its init data. */
class InitIT {
  private static final String REFLECT = "reflect sink";

  @RegisterExtension final Rig rig = new Rig();

  @Test
  void everyFieldArrives() throws IOException {
    Udf.Builder udf =
        udf(REFLECT, "123456789".getBytes(UTF_8))
            .name("größe")
            .evalType("map")
            .inputSchema(new byte[] {1})
            .outputSchema(new byte[] {2})
            .parameters(new byte[] {3})
            .timeZone("Asia/Kolkata")
            .taskContext("partition", "7");

    assertThat(arrived(udf))
        .isEqualTo(
            Init.newBuilder()
                .setProtocolVersion(1)
                .setDataFormat(UDFWorkerDataFormat.ARROW)
                .setUdf(
                    UdfPayload.newBuilder()
                        .setPayload(ByteString.copyFromUtf8("123456789"))
                        .setFormat("script")
                        .setPayloadSize(9)
                        // The published check value of CRC-32, whose top bit is set.
                        .setPayloadCrc32(0xCBF43926)
                        .setName("größe")
                        .setEvalType("map"))
                .setInputSchema(ByteString.fromHex("01"))
                .setOutputSchema(ByteString.fromHex("02"))
                .setParameters(ByteString.fromHex("03"))
                .setTimezone("Asia/Kolkata")
                .putTaskContext("partition", "7")
                .putSessionConf(Script.KEY, REFLECT)
                .build());
    assertThat(rig.journal().entries("authority")).containsExactly("localhost");
  }

  @ParameterizedTest
  @CsvSource({"1, 0, 0", "1, 1, 2", "10, 0, 10", "40, 0, 40"})
  void aPayloadOverOneMebibyteComesInChunks(int mebibytes, int extra, int chunks)
      throws IOException {
    byte[] payload = Script.batch(0, mebibytes * MIB + extra);
    CRC32 crc = new CRC32();
    crc.update(payload);

    UdfPayload arrived = arrived(udf(REFLECT, payload)).getUdf();

    Scripts.assertIntact(arrived.getPayload().asReadOnlyByteBuffer(), 0, payload.length);
    assertThat(arrived.getPayloadSize()).isEqualTo(payload.length);
    assertThat(arrived.getPayloadCrc32()).isEqualTo((int) crc.getValue());
    assertThat(rig.received()).filteredOn("PAYLOAD"::equals).hasSize(chunks);
  }

  private Init arrived(Udf.Builder udf) throws IOException {
    try (WorkerSession session = rig.open(rig.worker(), udf)) {
      return Init.parseFrom(session.initData().orElseThrow());
    }
  }
}
