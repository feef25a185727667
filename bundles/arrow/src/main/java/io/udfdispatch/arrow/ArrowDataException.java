package io.udfdispatch.arrow;

/** Arrow data that is malformed, of an unsupported type, or not of the expected schema. */
public final class ArrowDataException extends RuntimeException {
  private static final long serialVersionUID = 1;

  ArrowDataException(String message) {
    super(message);
  }

  ArrowDataException(String message, Throwable cause) {
    super(message, cause);
  }

  static ArrowDataException malformed(String problem) {
    return new ArrowDataException("Malformed Arrow message: " + problem);
  }
}
