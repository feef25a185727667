package io.udfdispatch.itests.grpc.worker;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnknownFieldSet;
import com.google.protobuf.UnknownFieldSet.Field;
import java.util.List;
import java.util.Map;
import org.apache.spark.udf.worker.CancelResponse;
import org.apache.spark.udf.worker.DataResponse;
import org.apache.spark.udf.worker.ErrorResponse;
import org.apache.spark.udf.worker.ExecutionError;
import org.apache.spark.udf.worker.FinishResponse;
import org.apache.spark.udf.worker.InitResponse;
import org.apache.spark.udf.worker.UdfControlResponse;
import org.apache.spark.udf.worker.UdfResponse;
import org.apache.spark.udf.worker.UserError;

/** The messages that a script can send. An error is left out when its text is empty. */
final class Answers {
  private static final UnknownFieldSet FROM_THE_FUTURE =
      UnknownFieldSet.newBuilder()
          .addField(
              77, Field.newBuilder().addLengthDelimited(ByteString.copyFromUtf8("new")).build())
          .build();

  private Answers() {}

  static UdfResponse initialized(ByteString data, String error) {
    InitResponse.Builder init = InitResponse.newBuilder().setData(data);
    return control(
        UdfControlResponse.newBuilder()
            .setInit(error.isEmpty() ? init : init.setError(userError(error))));
  }

  static UdfResponse data(ByteString batch) {
    return UdfResponse.newBuilder().setData(DataResponse.newBuilder().setData(batch)).build();
  }

  static UdfResponse failed(String error) {
    return control(
        UdfControlResponse.newBuilder()
            .setError(ErrorResponse.newBuilder().setError(userError(error))));
  }

  static UdfResponse finished(Map<String, String> metrics, String error) {
    FinishResponse.Builder finish =
        FinishResponse.newBuilder()
            .putAllMetrics(metrics)
            .setData(ByteString.copyFromUtf8("farewell"));
    return control(
        UdfControlResponse.newBuilder()
            .setFinish(error.isEmpty() ? finish : finish.setError(userError(error))));
  }

  static UdfResponse cancelled(Map<String, String> metrics, String error) {
    CancelResponse.Builder cancel = CancelResponse.newBuilder().putAllMetrics(metrics);
    return control(
        UdfControlResponse.newBuilder()
            .setCancel(error.isEmpty() ? cancel : cancel.setError(userError(error))));
  }

  /** What a later protocol might send: two new kinds of message, and known ones with new fields. */
  static List<UdfResponse> fromTheFuture(ByteString batch) {
    UdfResponse.Builder outerField = data(batch).toBuilder().setUnknownFields(FROM_THE_FUTURE);
    UdfResponse.Builder innerField = data(batch).toBuilder();
    innerField.getDataBuilder().setUnknownFields(FROM_THE_FUTURE);
    return List.of(
        UdfResponse.newBuilder().setUnknownFields(FROM_THE_FUTURE).build(),
        control(UdfControlResponse.newBuilder().setUnknownFields(FROM_THE_FUTURE)),
        outerField.build(),
        innerField.build());
  }

  private static UdfResponse control(UdfControlResponse.Builder control) {
    return UdfResponse.newBuilder().setControl(control).build();
  }

  private static ExecutionError userError(String message) {
    return ExecutionError.newBuilder()
        .setUser(
            UserError.newBuilder()
                .setMessage(message)
                .setErrorClass("ScriptError")
                .setTraceback("at the script"))
        .build();
  }
}
