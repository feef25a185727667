package io.udfdispatch.functions.calls;

import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;

/** A call fails only with a {@link UdfException}, and must fail whatever went wrong. */
final class Failures {
  private Failures() {}

  static UdfException of(Throwable failure) {
    return failure instanceof UdfException known
        ? known
        : UdfException.builder(
                failure instanceof OutOfMemoryError ? Kind.LIMIT : Kind.PROTOCOL,
                "The call could not be made: " + failure)
            .cause(failure)
            .build();
  }
}
