package io.udfdispatch.manager.session;

import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Decides which of a session's failures is the one to throw. The first wins, and later ones are
 * attached to it as suppressed. Guarded by the session's lock.
 */
final class SessionFailures {
  private final List<UdfException> failures = new ArrayList<>();

  void add(UdfException failure) {
    failures.add(failure);
  }

  /**
   * An error that the worker met while ending is put before a plain cancel, which is not an error.
   */
  void addFromTerminator(UdfException error) {
    boolean onlyCancelled = failures.size() == 1 && failures.get(0).kind() == Kind.CANCELLED;
    failures.add(onlyCancelled ? 0 : failures.size(), error);
  }

  Optional<UdfException> failure() {
    if (failures.isEmpty()) {
      return Optional.empty();
    }
    UdfException first = failures.get(0).toBuilder().build();
    failures.stream().skip(1).forEach(first::addSuppressed);
    return Optional.of(first);
  }
}
