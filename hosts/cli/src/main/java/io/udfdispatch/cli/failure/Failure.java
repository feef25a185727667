package io.udfdispatch.cli.failure;

import io.udfdispatch.api.UdfException;
import io.udfdispatch.arrow.ArrowDataException;
import io.udfdispatch.cli.log.ConsoleLog;
import io.udfdispatch.tables.TableException;
import io.udfdispatch.validation.WorkerKeys;
import java.util.Arrays;

/** The end of a command that went wrong: one message and an exit code. */
public final class Failure extends RuntimeException {
  public static final int FAILED = 1;
  private static final int BAD_INPUT = 2;
  private static final long serialVersionUID = 1;

  private final int exitCode;

  private Failure(int exitCode, String message) {
    super(message);
    this.exitCode = exitCode;
  }

  /** The user gave wrong arguments or bad input. */
  public static Failure usage(String message) {
    return new Failure(BAD_INPUT, message);
  }

  /** The same, for an exception whose message is written for the user. */
  public static Failure usage(Exception refusal) {
    return usage(String.valueOf(refusal.getMessage()));
  }

  /** The arguments were right, but the work failed. */
  public static Failure ofExecution(String message) {
    return new Failure(FAILED, message);
  }

  /** For a wait that was interrupted. The thread stays marked as interrupted. */
  public static Failure ofInterrupt() {
    Thread.currentThread().interrupt();
    return ofExecution("The run was interrupted.");
  }

  public static Failure of(Throwable cause) {
    if (cause instanceof Failure failure) {
      return failure;
    }
    if (cause instanceof UdfException failure) {
      return ofSession(failure);
    }
    if (cause instanceof TableException || cause instanceof ArrowDataException) {
      return usage((Exception) cause);
    }
    if (cause instanceof OutOfMemoryError) {
      return new Failure(
          FAILED, "Out of memory. Lower --batch-rows, or put a larger -Xmx in UDF_JAVA_OPTIONS.");
    }
    return new Failure(
        FAILED,
        "Internal error, worth reporting: "
            + cause
            + Arrays.stream(cause.getStackTrace()).findFirst().map(at -> " in " + at).orElse(""));
  }

  private static Failure ofSession(UdfException failure) {
    boolean badInput =
        switch (failure.kind()) {
          case INVALID_SPECIFICATION, NO_DISPATCHER -> true;
          case FUNCTION -> failure.errorClass().filter(WorkerKeys.LOAD_ERROR::equals).isPresent();
          default -> false;
        };
    String message =
        failure.toBuilder()
            .lastOutput(ConsoleLog.withoutShownLines(failure.lastOutput()))
            .build()
            .getMessage();
    return new Failure(badInput ? BAD_INPUT : FAILED, String.valueOf(message));
  }

  /** Prints the message, and returns the exit code. */
  public int report() {
    System.err.println("udf: " + getMessage());
    return exitCode;
  }
}
