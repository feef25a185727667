package io.udfdispatch.conformance.rules;

import com.google.protobuf.ByteString;
import org.apache.spark.udf.worker.CancelResponse;
import org.apache.spark.udf.worker.DataResponse;
import org.apache.spark.udf.worker.ErrorResponse;
import org.apache.spark.udf.worker.ExecutionError;
import org.apache.spark.udf.worker.FinishResponse;
import org.apache.spark.udf.worker.InitResponse;
import org.apache.spark.udf.worker.ProtocolError;
import org.apache.spark.udf.worker.ShutdownResponse;
import org.apache.spark.udf.worker.UdfControlResponse;
import org.apache.spark.udf.worker.UdfResponse;
import org.apache.spark.udf.worker.UserError;
import org.apache.spark.udf.worker.WorkerError;
import org.apache.spark.udf.worker.WorkerResponse;

/** The test worker's messages. */
final class Answers {
  static final UdfResponse ACCEPTED =
      control(UdfControlResponse.newBuilder().setInit(InitResponse.getDefaultInstance()));
  static final UdfResponse FINISHED =
      control(UdfControlResponse.newBuilder().setFinish(FinishResponse.getDefaultInstance()));
  static final UdfResponse CANCELLED =
      control(UdfControlResponse.newBuilder().setCancel(CancelResponse.getDefaultInstance()));
  static final UdfResponse OF_A_NEWER_KIND =
      UdfResponse.newBuilder().setUnknownFields(InitRules.UNKNOWN_FIELD).build();

  private Answers() {}

  static UdfResponse data(ByteString bytes) {
    return UdfResponse.newBuilder().setData(DataResponse.newBuilder().setData(bytes)).build();
  }

  static UdfResponse refused(ExecutionError error) {
    return control(
        UdfControlResponse.newBuilder().setInit(InitResponse.newBuilder().setError(error)));
  }

  static UdfResponse failed(ExecutionError error) {
    return control(
        UdfControlResponse.newBuilder().setError(ErrorResponse.newBuilder().setError(error)));
  }

  static ExecutionError protocolError(String message) {
    return ExecutionError.newBuilder()
        .setProtocol(ProtocolError.newBuilder().setMessage(message))
        .build();
  }

  static ExecutionError workerError(String message) {
    return ExecutionError.newBuilder()
        .setWorker(WorkerError.newBuilder().setMessage(message))
        .build();
  }

  static ExecutionError userError(String message) {
    return ExecutionError.newBuilder().setUser(UserError.newBuilder().setMessage(message)).build();
  }

  static WorkerResponse shutdown(boolean settled) {
    return WorkerResponse.newBuilder()
        .setShutdown(ShutdownResponse.newBuilder().setSessionsSettled(settled))
        .build();
  }

  private static UdfResponse control(UdfControlResponse.Builder control) {
    return UdfResponse.newBuilder().setControl(control).build();
  }
}
