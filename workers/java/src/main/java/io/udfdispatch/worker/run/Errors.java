package io.udfdispatch.worker.run;

import io.udfdispatch.validation.WorkerKeys;
import io.udfdispatch.worker.load.FunctionLoadException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Objects;
import java.util.Optional;
import org.apache.spark.udf.worker.ExecutionError;
import org.apache.spark.udf.worker.ProtocolError;
import org.apache.spark.udf.worker.UserError;
import org.apache.spark.udf.worker.WorkerError;

/** Errors in the protocol's terms, which say whose problem they are. */
public final class Errors {
  /** An error must fit the 4 MiB that a stock gRPC client accepts. */
  private static final int MAX_CHARACTERS = 100_000;

  private Errors() {}

  /** The engine broke a rule. */
  public static ExecutionError protocol(String message) {
    return ExecutionError.newBuilder()
        .setProtocol(ProtocolError.newBuilder().setMessage(bounded(message)))
        .build();
  }

  /** The worker cannot go on with this session. */
  public static ExecutionError worker(String message) {
    return ExecutionError.newBuilder()
        .setWorker(WorkerError.newBuilder().setMessage(bounded(message)))
        .build();
  }

  static ExecutionError worker(Throwable failure) {
    StringWriter trace = new StringWriter();
    failure.printStackTrace(new PrintWriter(trace));
    return ExecutionError.newBuilder()
        .setWorker(
            WorkerError.newBuilder()
                .setMessage(bounded("The Java worker failed: " + failure))
                .setTraceback(bounded(trace.toString())))
        .build();
  }

  /** Hosts know this error class, and treat it as wrong usage. */
  static ExecutionError load(FunctionLoadException failure) {
    return user(WorkerKeys.LOAD_ERROR, Objects.toString(failure.getMessage())).build();
  }

  static ExecutionError output(String problem) {
    return user("FunctionOutputError", "The function's output cannot be sent. " + problem).build();
  }

  static ExecutionError thrown(Throwable thrown) {
    Class<?> type = thrown.getClass();
    String name = type.isAnonymousClass() ? type.getName() : type.getSimpleName();
    String message = Objects.toString(thrown.getMessage(), "");
    String said = message.isEmpty() ? name : message;
    ExecutionError.Builder error =
        user(name, thrown instanceof OutOfMemoryError ? withMemoryAdvice(said) : said);
    error.getUserBuilder().setTraceback(bounded(Traceback.of(thrown)));
    return error.build();
  }

  /** Adds to a function's error where in the input it came, if that is known. */
  static ExecutionError at(Optional<String> place, ExecutionError error) {
    ExecutionError.Builder placed = error.toBuilder();
    place.ifPresent(
        rows ->
            placed
                .getUserBuilder()
                .setMessage("%s (%s)".formatted(error.getUser().getMessage(), rows)));
    return placed.build();
  }

  static ExecutionError outOfMemory(String message) {
    return user("OutOfMemoryError", withMemoryAdvice(message.isEmpty() ? "Out of memory" : message))
        .build();
  }

  /** For a message that is within the limit, but that the transport has no memory for. */
  public static String noRoomForMessage() {
    return "There is no memory for a message. " + heapAdvice("Send smaller batches");
  }

  /** Threads, class data and direct buffers run out under the same name, and -Xmx gives none. */
  private static String withMemoryAdvice(String cause) {
    if (!cause.startsWith("Java heap space") && !cause.startsWith("GC overhead limit")) {
      return cause;
    }
    return cause + ". " + heapAdvice("Hold less at once");
  }

  private static String heapAdvice(String howToNeedLess) {
    return "The worker's heap is at most %s MiB. %s, or raise -Xmx in the worker's command, or for udf in UDF_WORKER_JAVA_OPTIONS."
        .formatted(Runtime.getRuntime().maxMemory() >> 20, howToNeedLess);
  }

  private static ExecutionError.Builder user(String errorClass, String message) {
    return ExecutionError.newBuilder()
        .setUser(UserError.newBuilder().setErrorClass(errorClass).setMessage(bounded(message)));
  }

  private static String bounded(String text) {
    return Traceback.abbreviate(text, MAX_CHARACTERS);
  }
}
