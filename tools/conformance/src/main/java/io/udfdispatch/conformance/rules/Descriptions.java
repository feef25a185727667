package io.udfdispatch.conformance.rules;

import org.apache.spark.udf.worker.ExecutionError;
import org.apache.spark.udf.worker.UdfControlRequest;
import org.apache.spark.udf.worker.UdfControlResponse;
import org.apache.spark.udf.worker.UdfRequest;
import org.apache.spark.udf.worker.UdfResponse;
import org.apache.spark.udf.worker.WorkerRequest;
import org.apache.spark.udf.worker.WorkerResponse;

/** Messages in a few words each. */
final class Descriptions {
  private static final int MAX_TEXT = 200;

  private Descriptions() {}

  static String of(UdfRequest request) {
    if (request.hasData()) {
      return request.getData().getData().equals(Requests.NOT_ARROW)
          ? "DataRequest(not Arrow)"
          : "DataRequest";
    }
    UdfControlRequest control = request.getControl();
    return switch (control.getControlCase()) {
      case INIT -> control.getInit().getIsChunkingPayload() ? "Init(chunking)" : "Init";
      case PAYLOAD -> control.getPayload().getLast() ? "PayloadChunk(last)" : "PayloadChunk";
      case FINISH -> "Finish";
      case CANCEL -> "Cancel";
      case CONTROL_NOT_SET -> "a request of an unknown kind";
    };
  }

  static String of(UdfResponse response) {
    if (response.hasData()) {
      return "DataResponse";
    }
    UdfControlResponse control = response.getControl();
    String name =
        switch (control.getControlCase()) {
          case INIT -> "InitResponse";
          case ERROR -> "ErrorResponse";
          case FINISH -> "FinishResponse";
          case CANCEL -> "CancelResponse";
          case CONTROL_NOT_SET -> "a response of no known kind";
        };
    return name + Errors.in(control).map(error -> "(" + of(error) + ")").orElse("");
  }

  static String of(WorkerRequest request) {
    if (request.hasHeartbeat()) {
      return "Heartbeat";
    }
    if (!request.hasShutdown()) {
      return "a WorkerRequest of an unknown kind";
    }
    return "ShutdownRequest"
        + (request.getShutdown().getCancelSessions() ? "(cancel_sessions)" : "");
  }

  static String of(WorkerResponse response) {
    return switch (response.getManageCase()) {
      case HEARTBEAT -> "HeartbeatResponse";
      case SHUTDOWN ->
          "ShutdownResponse(sessions_settled " + response.getShutdown().getSessionsSettled() + ")";
      case MANAGE_NOT_SET -> "a WorkerResponse of no known kind";
    };
  }

  private static String of(ExecutionError error) {
    String kind =
        switch (error.getKindCase()) {
          case USER -> "UserError";
          case WORKER -> "WorkerError";
          case PROTOCOL -> "ProtocolError";
          case KIND_NOT_SET -> "an error of no kind";
        };
    return kind + " \"" + cut(Errors.message(error), MAX_TEXT) + '"';
  }

  /** A worker's text on one line of bounded length. */
  static String cut(String text, int length) {
    String start =
        text.codePointCount(0, text.length()) <= length
            ? text
            : text.substring(0, text.offsetByCodePoints(0, length)) + "...";
    return start.replaceAll("[\\s\\p{Cc}]+", " ");
  }
}
