package io.udfdispatch.manager;

import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.manager.selection.InstalledFactory.State;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Finds the callers that cannot wait for a drain, because the drain waits for them. Such a caller
 * holds a draining session, and needs a second one to finish it: a chain.
 *
 * <p>A thread says nothing about the caller, since a pool's threads work for many. The evidence is
 * that the scope's draining session goes unused while the scope's {@code open} is waiting. Guarded
 * by the manager's lock.
 */
final class Chains {
  private static final Duration SHORTEST_STALL = Duration.ofMillis(10);
  private static final Duration LONGEST_STALL = Duration.ofSeconds(5);

  private final Collection<Lease> leases;

  /** The leases are the manager's own. */
  Chains(Collection<Lease> leases) {
    this.leases = leases;
  }

  /** Whether a draining session of the scope has been found to wait for a further session. */
  boolean existIn(WorkerScope scope) {
    return drainingIn(scope).stream().anyMatch(Lease::isChainHead);
  }

  private List<Lease> drainingIn(WorkerScope scope) {
    return leases.stream()
        .filter(lease -> lease.scope.equals(scope))
        .filter(lease -> lease.handle.factory().state() == State.DRAINING)
        .toList();
  }

  /** Watches a scope's draining sessions for one waiting {@code open}. */
  final class Watch {
    private final WorkerScope scope;
    private final Duration stall;
    private final Map<Lease, Long> lastSeen = new HashMap<>();
    private Optional<Duration> nextCheck = Optional.empty();

    Watch(WorkerScope scope, Duration drainTime) {
      this.scope = scope;
      Duration share = Collections.min(List.of(drainTime.dividedBy(4), LONGEST_STALL));
      stall = Collections.max(List.of(share, SHORTEST_STALL));
    }

    /** Returns whether the open is part of a chain. */
    boolean check(Duration now) {
      List<Lease> draining = drainingIn(scope);
      if (draining.isEmpty()) {
        nextCheck = Optional.empty();
      } else if (nextCheck.map(due -> due.compareTo(now) <= 0).orElse(true)) {
        for (Lease lease : draining) {
          Long before = lastSeen.put(lease, lease.session.useCount());
          if (before != null && lease.session.isUnusedSince(before)) {
            lease.markAsChainHead();
          }
        }
        nextCheck = Optional.of(now.plus(stall));
      }
      return existIn(scope);
    }

    /** Empty if the last check found no draining session in the scope. */
    Optional<Duration> nextCheck() {
      return nextCheck;
    }
  }
}
