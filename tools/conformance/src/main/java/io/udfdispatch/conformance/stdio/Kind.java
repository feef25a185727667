package io.udfdispatch.conformance.stdio;

import java.util.Optional;
import java.util.stream.Stream;

/** The kinds of frame, with the lengths that their bodies may have. */
public enum Kind {
  HELLO(1, 0, 4096),
  OPEN(2, 0, 0),
  MESSAGE(3, 0, Integer.MAX_VALUE),
  DATA(4, 1, Integer.MAX_VALUE),
  CREDIT(5, 4, 4),
  END(6, 0, 0),
  RESET(7, 0, 0),
  MANAGE(8, 0, 1 << 20),
  SHARED(9, 8, 8),
  FREE(10, 4, 4);

  private final int number;
  private final int shortest;
  private final int longest;

  Kind(int number, int shortest, int longest) {
    this.number = number;
    this.shortest = shortest;
    this.longest = longest;
  }

  static Optional<Kind> numbered(long number) {
    return Stream.of(values()).filter(kind -> kind.number == number).findAny();
  }

  int number() {
    return number;
  }

  boolean allows(long length) {
    return length >= shortest && length <= longest;
  }
}
