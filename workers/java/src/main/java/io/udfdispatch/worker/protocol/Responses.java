package io.udfdispatch.worker.protocol;

import com.google.protobuf.ByteString;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.udf.worker.CancelResponse;
import org.apache.spark.udf.worker.ErrorResponse;
import org.apache.spark.udf.worker.ExecutionError;
import org.apache.spark.udf.worker.FinishResponse;
import org.apache.spark.udf.worker.InitResponse;
import org.apache.spark.udf.worker.UdfControlResponse;

/** Builds control responses. */
final class Responses {
  private Responses() {}

  static UdfControlResponse accepted(Optional<ByteBuffer> data) {
    InitResponse.Builder init = InitResponse.newBuilder();
    data.map(ByteString::copyFrom).ifPresent(init::setData);
    return UdfControlResponse.newBuilder().setInit(init).build();
  }

  /** An error travels in InitResponse for as long as that is owed. */
  static UdfControlResponse error(Phase phase, ExecutionError error) {
    UdfControlResponse.Builder response = UdfControlResponse.newBuilder();
    return phase.isBefore(Phase.STREAMING)
        ? response.setInit(InitResponse.newBuilder().setError(error)).build()
        : response.setError(ErrorResponse.newBuilder().setError(error)).build();
  }

  static UdfControlResponse finished(Map<String, String> metrics, Optional<ExecutionError> error) {
    FinishResponse.Builder finish = FinishResponse.newBuilder().putAllMetrics(metrics);
    error.ifPresent(finish::setError);
    return UdfControlResponse.newBuilder().setFinish(finish).build();
  }

  static UdfControlResponse cancelled(Map<String, String> metrics, Optional<ExecutionError> error) {
    CancelResponse.Builder cancel = CancelResponse.newBuilder().putAllMetrics(metrics);
    error.ifPresent(cancel::setError);
    return UdfControlResponse.newBuilder().setCancel(cancel).build();
  }
}
