package io.udfdispatch.tables.text;

/** A text cannot be read as a table, or is ambiguous. The message gives cause and repair. */
public final class TextException extends RuntimeException {
  private static final long serialVersionUID = 1;

  TextException(String message) {
    super(message);
  }

  static TextException at(long line, String cause) {
    return new TextException("line " + line + " " + cause);
  }

  /** The second pass over a file did not find what the first one did. */
  public static TextException changed() {
    return new TextException("it changed while it was read. Wait until nothing writes to it.");
  }
}
