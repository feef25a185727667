package io.udfdispatch.worker.load;

/** The payload does not yield a function. The message is for the user, and names the repair. */
public final class FunctionLoadException extends Exception {
  private static final long serialVersionUID = 1;

  FunctionLoadException(String message) {
    super(message);
  }

  FunctionLoadException(String message, Throwable cause) {
    super(message, cause);
  }
}
