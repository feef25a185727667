package io.udfdispatch.conformance.stdio;

import io.udfdispatch.conformance.wire.Fault;
import java.io.IOException;

/** Carries a {@link Fault} from where it is found to the loop that reads. */
final class FaultException extends IOException {
  private static final long serialVersionUID = 1;

  private final String expected;

  FaultException(String expected, String found) {
    super(found);
    this.expected = expected;
  }

  static void unless(boolean kept, String expected, Object found) throws FaultException {
    if (!kept) {
      throw new FaultException(expected, found.toString());
    }
  }

  Fault fault() {
    return new Fault(expected, String.valueOf(getMessage()));
  }
}
