package io.udfdispatch.frames;

import java.io.IOException;

/** The other end broke the format, so nothing more that it sends can be understood. */
public final class FrameException extends IOException {
  private static final long serialVersionUID = 1;

  /** The deed completes a sentence about the other end, as in "sent a second HELLO". */
  public FrameException(String deed) {
    super(deed);
  }
}
