package io.udfdispatch.tables;

/** A table cannot be read or written. The message names the file, the cause and the repair. */
public final class TableException extends RuntimeException {
  private static final long serialVersionUID = 1;

  TableException(String message) {
    super(message);
  }

  static TableException reading(Object file, String cause) {
    return new TableException("Cannot read " + file + ": " + cause);
  }

  static TableException writing(Object target, String cause) {
    return new TableException("Cannot write " + target + ": " + cause);
  }
}
