package io.udfdispatch.worker.protocol;

import com.google.protobuf.ByteString;
import io.udfdispatch.worker.run.Errors;
import io.udfdispatch.worker.run.MessageLimit;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Optional;
import java.util.zip.CRC32;
import org.apache.spark.udf.worker.ExecutionError;
import org.apache.spark.udf.worker.Init;
import org.apache.spark.udf.worker.PayloadChunk;
import org.apache.spark.udf.worker.UDFWorkerDataFormat;
import org.apache.spark.udf.worker.UdfPayload;
import org.jspecify.annotations.Nullable;

/**
 * Checks an Init and assembles its payload. A refusal may be sent only after the last chunk, so the
 * first problem is remembered, and the bytes that follow it are dropped.
 */
final class Handshake {
  private static final int PROTOCOL_VERSION = 1;
  private static final long MAX_PAYLOAD_BYTES = 1L << 30;

  /** Copied into blocks, so that memory follows the bytes and not the number of chunks. */
  private final ByteString.Output payload = ByteString.newOutput();

  private final CRC32 crc = new CRC32();
  private final Init init;
  private final MessageLimit messageLimit;
  private @Nullable ExecutionError problem;

  Handshake(Init init) {
    this.init = init;
    if (init.hasProtocolVersion() && init.getProtocolVersion() != PROTOCOL_VERSION) {
      refuse(
          "Protocol version %s is not supported. This worker speaks version %s."
              .formatted(Integer.toUnsignedString(init.getProtocolVersion()), PROTOCOL_VERSION));
    } else if (init.getDataFormat() != UDFWorkerDataFormat.ARROW) {
      refuse(
          "Data format %s is not supported. Set Init.data_format to ARROW."
              .formatted(init.getDataFormatValue()));
    } else if (init.getUdf().getFormat().isEmpty()) {
      refuse("Init.udf has no payload format. Use java-source or java-jar.");
    }
    Optional<MessageLimit> asked = MessageLimit.of(init.getSessionConfMap());
    if (asked.isEmpty()) {
      refuse(MessageLimit.KEY + " in Init.session_conf must be a positive decimal number");
    }
    messageLimit = asked.orElse(MessageLimit.DEFAULT);
    checkLimit(init.getUdf().getPayloadSize());
    append(init.getUdf().getPayload());
  }

  MessageLimit messageLimit() {
    return messageLimit;
  }

  void add(PayloadChunk chunk) {
    if (chunk.getData().isEmpty()) {
      refuse("A PayloadChunk has no data");
    }
    append(chunk.getData());
  }

  /** Once the payload is complete: why the session must be refused, if it must. */
  Optional<ExecutionError> verify() {
    UdfPayload udf = init.getUdf();
    if (udf.hasPayloadSize() && udf.getPayloadSize() != payload.size()) {
      refuse(
          "The payload has %s bytes, but payload_size says %s"
              .formatted(payload.size(), udf.getPayloadSize()));
    }
    if (udf.hasPayloadCrc32() && udf.getPayloadCrc32() != (int) crc.getValue()) {
      refuse(
          "The payload's CRC32 is %08x, but payload_crc32 says %08x"
              .formatted(crc.getValue(), udf.getPayloadCrc32()));
    }
    return Optional.ofNullable(problem);
  }

  /** The Init, with the whole payload inline. */
  Init assembled() {
    return init.toBuilder()
        .setUdf(init.getUdf().toBuilder().setPayload(payload.toByteString()))
        .build();
  }

  private void append(ByteString bytes) {
    checkLimit((long) payload.size() + bytes.size());
    if (problem == null) {
      crc.update(bytes.asReadOnlyByteBuffer());
      try {
        bytes.writeTo(payload);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  private void checkLimit(long size) {
    if (size > MAX_PAYLOAD_BYTES) {
      refuse(
          "A payload of %s bytes or more exceeds the Java worker's limit of 1 GiB".formatted(size));
    }
  }

  private void refuse(String message) {
    if (problem == null) {
      problem = Errors.protocol(message);
      payload.reset();
    }
  }
}
