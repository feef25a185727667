package io.udfdispatch.conformance.rules;

import static io.udfdispatch.conformance.rules.Answers.protocolError;

import com.google.protobuf.ByteString;
import java.util.Optional;
import java.util.zip.CRC32;
import org.apache.spark.udf.worker.ExecutionError;
import org.apache.spark.udf.worker.Init;
import org.apache.spark.udf.worker.PayloadChunk;
import org.apache.spark.udf.worker.UdfPayload;

/** The test worker's assembly and judgement of an Init. */
final class TestHandshake {
  private final TestWorker worker;
  private final Init init;
  private ByteString payload;

  TestHandshake(TestWorker worker, Init init) {
    this.worker = worker;
    this.init = init;
    boolean drop = worker.has(Defect.DROPS_INLINE_BYTES) && init.getIsChunkingPayload();
    payload = drop ? ByteString.EMPTY : init.getUdf().getPayload();
  }

  void add(PayloadChunk chunk) {
    if (worker.has(Defect.PREPENDS_CHUNKS)) {
      payload = chunk.getData().concat(payload);
    } else if (!(chunk.getLast() && worker.has(Defect.DROPS_LAST_CHUNK))) {
      payload = payload.concat(chunk.getData());
    }
  }

  Optional<ExecutionError> problem() {
    if (!init.hasUdf() && worker.has(Defect.TAKES_NO_UDF)) {
      return Optional.empty();
    }
    return headerProblem().or(this::payloadProblem);
  }

  private Optional<ExecutionError> headerProblem() {
    boolean badVersion =
        init.hasProtocolVersion()
            ? init.getProtocolVersion() != 1 && !worker.has(Defect.TAKES_ANY_VERSION)
            : worker.has(Defect.NEEDS_VERSION);
    boolean badFormat =
        switch (init.getDataFormat()) {
          case ARROW -> false;
          case UNRECOGNIZED -> !worker.has(Defect.TAKES_ANY_FORMAT);
          default -> !worker.has(Defect.TAKES_NO_FORMAT);
        };
    boolean fussy =
        (worker.has(Defect.REFUSES_CONTEXT) && init.getSessionConfCount() > 0)
            || (worker.has(Defect.REFUSES_UNKNOWN_FIELDS)
                && !init.getUnknownFields().asMap().isEmpty());
    if (badFormat && worker.lenient()) {
      return Optional.of(Answers.workerError("Bad format"));
    }
    return badVersion || badFormat || fussy
        ? Optional.of(protocolError("Bad Init"))
        : Optional.empty();
  }

  private Optional<ExecutionError> payloadProblem() {
    UdfPayload udf = init.getUdf();
    boolean chunked = init.getIsChunkingPayload();
    if (udf.hasPayloadSize()
        && udf.getPayloadSize() != payload.size()
        && !worker.has(chunked ? Defect.IGNORES_CHUNKED_SIZE : Defect.IGNORES_INLINE_SIZE)) {
      return Optional.of(protocolError("Wrong size"));
    }
    CRC32 crc = new CRC32();
    crc.update(payload.toByteArray());
    if ((udf.hasPayloadCrc32() || worker.has(Defect.NEEDS_CRC))
        && udf.getPayloadCrc32() != (int) crc.getValue()
        && !(chunked && worker.has(Defect.IGNORES_CHUNKED_CRC))) {
      return Optional.of(
          worker.has(Defect.WRONG_CRC_IS_WORKER_ERROR)
              ? Answers.workerError("Wrong CRC")
              : protocolError("Wrong CRC"));
    }
    if (worker.usedUp) {
      return Optional.of(Answers.workerError("Used up"));
    }
    return udf.getFormat().equals(TestWorkers.FORMAT)
        ? Optional.empty()
        : Optional.of(Answers.userError("No such format:\n" + udf.getFormat()));
  }
}
