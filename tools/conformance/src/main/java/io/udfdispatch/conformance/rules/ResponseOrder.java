package io.udfdispatch.conformance.rules;

import com.google.protobuf.Message;
import java.util.Optional;
import org.apache.spark.udf.worker.ExecutionError;
import org.apache.spark.udf.worker.UdfControlResponse;
import org.apache.spark.udf.worker.UdfRequest;
import org.apache.spark.udf.worker.UdfResponse;

/**
 * Holds one stream to the order that applies under every rule: {@code InitResponse DataResponse*
 * ErrorResponse? (FinishResponse | CancelResponse)}, of which a Cancel may cut off the start.
 */
final class ResponseOrder {
  private boolean finishSent;
  private boolean cancelSent;
  private boolean initAnswered;
  private boolean accepted;
  private Optional<ExecutionError> error = Optional.empty();
  private Optional<UdfControlResponse> terminator = Optional.empty();

  void sent(UdfRequest request) {
    finishSent |= request.getControl().hasFinish();
    cancelSent |= request.getControl().hasCancel();
  }

  /** Throws {@link RuleViolation} for a response that may not come now. */
  void received(UdfResponse response) {
    RuleViolation.unless(terminator.isEmpty(), "nothing after the terminator");
    if (response.hasData()) {
      requireRunning("DataResponse");
      return;
    }
    UdfControlResponse control = response.getControl();
    Optional<ExecutionError> carried = Errors.in(control);
    carried.ifPresent(ResponseOrder::requireWellFormed);
    switch (control.getControlCase()) {
      case INIT -> {
        RuleViolation.unless(!initAnswered, "only one InitResponse");
        initAnswered = true;
        accepted = carried.isEmpty();
        error = carried;
      }
      case ERROR -> {
        requireRunning("ErrorResponse");
        error = carried;
      }
      case FINISH -> {
        RuleViolation.unless(finishSent, "no FinishResponse unless Finish was sent");
        requireRunning("FinishResponse");
        terminator = Optional.of(control);
      }
      case CANCEL -> {
        RuleViolation.unless(
            cancelSent || error.isPresent() || carried.isPresent(),
            "no CancelResponse without a Cancel or an error");
        terminator = Optional.of(control);
      }
      case CONTROL_NOT_SET ->
          RuleViolation.unless(isNewer(response) || isNewer(control), "no empty response");
    }
  }

  private void requireRunning(String response) {
    RuleViolation.unless(initAnswered, "InitResponse before any " + response);
    RuleViolation.unless(error.isEmpty(), "only CancelResponse after an error");
  }

  private static void requireWellFormed(ExecutionError error) {
    boolean ofNewerKind =
        error.getKindCase() == ExecutionError.KindCase.KIND_NOT_SET && isNewer(error);
    RuleViolation.unless(
        ofNewerKind || !Errors.message(error).isEmpty(), "an error with a kind and a message");
  }

  /** A later revision may add kinds of message, which arrive as unknown fields. */
  private static boolean isNewer(Message message) {
    return !message.getUnknownFields().asMap().isEmpty();
  }

  boolean cancelSent() {
    return cancelSent;
  }

  boolean initAnswered() {
    return initAnswered;
  }

  /** Whether an InitResponse came without an error. */
  boolean accepted() {
    return accepted;
  }

  /** The error in InitResponse or ErrorResponse. */
  Optional<ExecutionError> error() {
    return error;
  }

  Optional<UdfControlResponse> terminator() {
    return terminator;
  }
}
