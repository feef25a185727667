package io.udfdispatch.frames;

import java.util.List;
import java.util.Optional;

/** What a frame holds, and how large that may be. */
public enum FrameKind {
  HELLO(1, 0, 4096),
  OPEN(2, 0, 0),
  MESSAGE(3, 0, Integer.MAX_VALUE),
  DATA(4, 0, Integer.MAX_VALUE),
  CREDIT(5, 4, 4),
  END(6, 0, 0),
  RESET(7, 0, 0),
  MANAGE(8, 0, 1 << 20),
  SHARED(9, 8, 8),
  FREE(10, 4, 4);

  private static final List<FrameKind> BY_CODE = List.of(values());

  private final int code;
  private final int shortest;
  private final int longest;

  FrameKind(int code, int shortest, int longest) {
    this.code = code;
    this.shortest = shortest;
    this.longest = longest;
  }

  static Optional<FrameKind> of(int code) {
    return code < 1 || code > BY_CODE.size()
        ? Optional.empty()
        : Optional.of(BY_CODE.get(code - 1));
  }

  int code() {
    return code;
  }

  boolean allows(int length) {
    return length >= shortest && length <= longest;
  }
}
