package io.udfdispatch.support.shell;

import io.udfdispatch.support.text.Text;

/** What an operator asked for cannot be done. The message says why, and is safe to print. */
public final class RefusedException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public RefusedException(String message) {
    super(Text.lines(message), null, false, false);
  }
}
