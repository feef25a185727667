package io.udfdispatch.tables.text;

/** A text is no table, or could be more than one. The message is the cause and the repair. */
public final class TextException extends RuntimeException {
  private static final long serialVersionUID = 1;

  TextException(String message) {
    super(message);
  }

  static TextException at(long line, String cause) {
    return new TextException("line " + line + " " + cause);
  }

  static TextException changed() {
    return new TextException("it changed while it was read. Wait until nothing writes to it.");
  }
}
