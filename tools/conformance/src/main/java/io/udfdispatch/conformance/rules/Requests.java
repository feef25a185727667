package io.udfdispatch.conformance.rules;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import io.udfdispatch.api.Udf;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.udf.worker.Cancel;
import org.apache.spark.udf.worker.DataRequest;
import org.apache.spark.udf.worker.Finish;
import org.apache.spark.udf.worker.Heartbeat;
import org.apache.spark.udf.worker.Init;
import org.apache.spark.udf.worker.PayloadChunk;
import org.apache.spark.udf.worker.ShutdownRequest;
import org.apache.spark.udf.worker.UDFWorkerDataFormat;
import org.apache.spark.udf.worker.UdfControlRequest;
import org.apache.spark.udf.worker.UdfPayload;
import org.apache.spark.udf.worker.UdfRequest;
import org.apache.spark.udf.worker.WorkerRequest;

/** The engine's messages. */
final class Requests {
  static final UdfRequest FINISH =
      control(UdfControlRequest.newBuilder().setFinish(Finish.getDefaultInstance()));

  static final UdfRequest CANCEL =
      control(UdfControlRequest.newBuilder().setCancel(Cancel.newBuilder().setReason("A check.")));

  /** Its first four bytes mark an Arrow message, and the next four give a length that is there. */
  static final ByteString NOT_ARROW =
      ByteString.fromHex("ffffffff10000000").concat(ByteString.copyFromUtf8("not a flatbuffer"));

  static final WorkerRequest HEARTBEAT =
      WorkerRequest.newBuilder().setHeartbeat(Heartbeat.getDefaultInstance()).build();

  /** Well within the 4 MiB that a stock gRPC server takes. */
  static final int MAX_PIECE_BYTES = 2 << 20;

  private Requests() {}

  /** A valid Init with the whole payload inline. */
  static Init init(Udf udf) {
    UdfPayload.Builder payload =
        UdfPayload.newBuilder()
            .setPayload(UnsafeByteOperations.unsafeWrap(udf.payload()))
            .setFormat(udf.format())
            .setName(udf.name())
            .setPayloadSize(udf.payload().remaining())
            .setPayloadCrc32((int) udf.payloadCrc32());
    udf.evalType().ifPresent(payload::setEvalType);
    Init.Builder init =
        Init.newBuilder()
            .setProtocolVersion(1)
            .setDataFormat(UDFWorkerDataFormat.ARROW)
            .setUdf(payload)
            .setInputSchema(Rows.SCHEMA)
            .setOutputSchema(Rows.SCHEMA)
            .putAllSessionConf(udf.sessionConf())
            .putAllTaskContext(udf.taskContext());
    udf.parameters().map(ByteString::copyFrom).ifPresent(init::setParameters);
    udf.timeZone().ifPresent(init::setTimezone);
    return init.build();
  }

  /** The Init alone if its payload fits, and otherwise with chunks. */
  static List<UdfRequest> handshake(Init.Builder init) {
    return init.getUdf().getPayload().size() <= MAX_PIECE_BYTES
        ? List.of(control(UdfControlRequest.newBuilder().setInit(init)))
        : chunked(init, 0, 1);
  }

  /** The Init with so many bytes inline, and then the rest in at least so many chunks. */
  static List<UdfRequest> chunked(Init.Builder init, int inlineBytes, int leastChunks) {
    ByteString payload = init.getUdf().getPayload();
    if (payload.size() < inlineBytes + leastChunks) {
      throw new NotApplicable(
          "it takes a payload of " + (inlineBytes + leastChunks) + " bytes or more");
    }
    Init.Builder head = init.clone().setIsChunkingPayload(true);
    head.getUdfBuilder().setPayload(payload.substring(0, inlineBytes));
    List<UdfRequest> messages = new ArrayList<>();
    messages.add(control(UdfControlRequest.newBuilder().setInit(head)));
    int step = Math.min(MAX_PIECE_BYTES, (payload.size() - inlineBytes) / leastChunks);
    for (int start = inlineBytes; start < payload.size(); start += step) {
      int end = Math.min(start + step, payload.size());
      messages.add(chunk(payload.substring(start, end), end == payload.size()));
    }
    return messages;
  }

  /** An Init and a chunk, after which the worker can only wait for more. */
  static List<UdfRequest> unfinishedHandshake(Init.Builder init) {
    return chunked(init, 0, 2).subList(0, 2);
  }

  static UdfRequest chunk(ByteString bytes, boolean last) {
    PayloadChunk.Builder chunk = PayloadChunk.newBuilder().setData(bytes);
    return control(UdfControlRequest.newBuilder().setPayload(last ? chunk.setLast(true) : chunk));
  }

  static UdfRequest data(ByteString bytes) {
    return UdfRequest.newBuilder().setData(DataRequest.newBuilder().setData(bytes)).build();
  }

  static WorkerRequest shutdown(boolean cancelSessions) {
    ShutdownRequest.Builder request = ShutdownRequest.newBuilder().setReason("A check.");
    return WorkerRequest.newBuilder()
        .setShutdown(cancelSessions ? request.setCancelSessions(true) : request)
        .build();
  }

  private static UdfRequest control(UdfControlRequest.Builder control) {
    return UdfRequest.newBuilder().setControl(control).build();
  }
}
