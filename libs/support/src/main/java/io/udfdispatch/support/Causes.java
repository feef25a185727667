package io.udfdispatch.support;

import java.util.Objects;
import java.util.concurrent.CompletionException;
import java.util.stream.Stream;

/** Finds the failure inside its wrappers. */
public final class Causes {
  /** A foreign chain of causes may be a loop. */
  private static final int DEEPEST = 20;

  private Causes() {}

  /** The innermost cause. */
  public static Throwable root(Throwable failure) {
    return chain(failure).reduce(failure, (outer, inner) -> inner);
  }

  /** The failure, followed by its causes. */
  public static Stream<Throwable> chain(Throwable failure) {
    return Stream.iterate(failure, Objects::nonNull, Throwable::getCause).limit(DEEPEST);
  }

  /** What a future failed with, which its join and its later stages wrap. */
  public static Throwable ofFuture(Throwable thrown) {
    return thrown instanceof CompletionException
        ? Objects.requireNonNullElse(thrown.getCause(), thrown)
        : thrown;
  }
}
