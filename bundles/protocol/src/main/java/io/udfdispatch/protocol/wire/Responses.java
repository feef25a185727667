package io.udfdispatch.protocol.wire;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Message;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.spi.BatchBuffer;
import io.udfdispatch.spi.WorkerEvent;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.udf.worker.CancelResponse;
import org.apache.spark.udf.worker.ExecutionError;
import org.apache.spark.udf.worker.FinishResponse;
import org.apache.spark.udf.worker.InitResponse;
import org.apache.spark.udf.worker.UdfControlResponse;
import org.apache.spark.udf.worker.UdfResponse;
import org.apache.spark.udf.worker.UserError;
import org.apache.spark.udf.worker.WorkerError;

/** The worker's messages as events. */
public final class Responses {
  private Responses() {}

  /** Empty for a kind of message that a later protocol has added. */
  public static Optional<WorkerEvent> event(UdfResponse response) {
    return switch (response.getResponseCase()) {
      case DATA -> Optional.of(data(response.getData().getData()));
      case CONTROL -> control(response.getControl());
      case RESPONSE_NOT_SET -> unknown(response);
    };
  }

  public static UdfException violation(String deed) {
    return UdfException.of(Kind.PROTOCOL, "The worker broke the protocol: it " + deed + ".");
  }

  public static UdfException malformed(String type, InvalidProtocolBufferException reason) {
    return violation("sent bytes that are not a " + type).toBuilder().cause(reason).build();
  }

  private static WorkerEvent data(ByteString batch) {
    if (batch.isEmpty()) {
      throw violation("sent a data message without bytes");
    }
    return new WorkerEvent.Data(BatchBuffer.of(batch.asReadOnlyByteBuffer()));
  }

  private static Optional<WorkerEvent> control(UdfControlResponse control) {
    return switch (control.getControlCase()) {
      case INIT -> Optional.of(initialized(control.getInit()));
      case ERROR -> Optional.of(new WorkerEvent.Failed(failure(control.getError().getError())));
      case FINISH -> Optional.of(finished(control.getFinish()));
      case CANCEL -> Optional.of(cancelled(control.getCancel()));
      case CONTROL_NOT_SET -> unknown(control);
    };
  }

  private static Optional<WorkerEvent> unknown(Message message) {
    if (message.getUnknownFields().asMap().isEmpty()) {
      throw violation("sent an empty message");
    }
    return Optional.empty();
  }

  private static WorkerEvent initialized(InitResponse init) {
    return new WorkerEvent.Initialized(
        when(init.hasData(), init.getData()).map(ByteString::asReadOnlyByteBuffer),
        when(init.hasError(), init.getError()).map(Responses::failure));
  }

  private static WorkerEvent finished(FinishResponse finish) {
    return new WorkerEvent.Finished(
        finish.getMetricsMap(),
        when(finish.hasData(), finish.getData()).map(ByteString::asReadOnlyByteBuffer),
        when(finish.hasError(), finish.getError()).map(Responses::failure));
  }

  private static WorkerEvent cancelled(CancelResponse cancel) {
    return new WorkerEvent.Cancelled(
        cancel.getMetricsMap(), when(cancel.hasError(), cancel.getError()).map(Responses::failure));
  }

  private static UdfException failure(ExecutionError error) {
    return switch (error.getKindCase()) {
      case USER -> userFailure(error.getUser());
      case WORKER -> workerFailure(error.getWorker());
      case PROTOCOL ->
          UdfException.of(
              Kind.PROTOCOL,
              "the worker refused the exchange: " + error.getProtocol().getMessage());
      case KIND_NOT_SET ->
          UdfException.of(Kind.WORKER, "the worker sent an error of no known kind.");
    };
  }

  private static UdfException userFailure(UserError error) {
    String summary =
        Stream.of(error.getErrorClass(), error.getMessage())
            .filter(part -> !part.isEmpty())
            .collect(Collectors.joining(": "));
    UdfException.Builder failure = UdfException.builder(Kind.FUNCTION, summary);
    when(error.hasErrorClass(), error.getErrorClass()).ifPresent(failure::errorClass);
    when(error.hasTraceback(), error.getTraceback()).ifPresent(failure::traceback);
    return failure.build();
  }

  private static UdfException workerFailure(WorkerError error) {
    UdfException.Builder failure =
        UdfException.builder(Kind.WORKER, "the worker reported: " + error.getMessage());
    when(error.hasTraceback(), error.getTraceback()).ifPresent(failure::traceback);
    return failure.build();
  }

  private static <T> Optional<T> when(boolean present, T value) {
    return present ? Optional.of(value) : Optional.empty();
  }
}
