package io.udfdispatch.conformance.stdio;

import java.io.IOException;

/** The worker has broken the frame format. The connection cannot be used afterwards. */
public final class FrameException extends IOException {
  private static final long serialVersionUID = 1;

  private final String expected;

  /** Takes what the format asks for, and what the worker wrote instead. */
  FrameException(String expected, String found) {
    super(found);
    this.expected = expected;
  }

  static void unless(boolean kept, String expected, Object found) throws FrameException {
    if (!kept) {
      throw new FrameException(expected, found.toString());
    }
  }

  public String expected() {
    return expected;
  }

  public String found() {
    return String.valueOf(getMessage());
  }
}
