package io.udfdispatch.conformance.rules;

import java.util.Optional;
import org.apache.spark.udf.worker.ExecutionError;
import org.apache.spark.udf.worker.UdfControlResponse;

/** Finds the errors in responses. */
final class Errors {
  private Errors() {}

  static Optional<ExecutionError> in(UdfControlResponse control) {
    return switch (control.getControlCase()) {
      case INIT -> present(control.getInit().hasError(), control.getInit().getError());
      case ERROR -> Optional.of(control.getError().getError());
      case FINISH -> present(control.getFinish().hasError(), control.getFinish().getError());
      case CANCEL -> present(control.getCancel().hasError(), control.getCancel().getError());
      case CONTROL_NOT_SET -> Optional.empty();
    };
  }

  static String message(ExecutionError error) {
    return switch (error.getKindCase()) {
      case USER -> error.getUser().getMessage();
      case WORKER -> error.getWorker().getMessage();
      case PROTOCOL -> error.getProtocol().getMessage();
      case KIND_NOT_SET -> "";
    };
  }

  private static Optional<ExecutionError> present(boolean isSet, ExecutionError error) {
    return isSet ? Optional.of(error) : Optional.empty();
  }
}
