package io.udfdispatch.manager;

import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.manager.selection.InstalledFactory;
import io.udfdispatch.manager.selection.InstalledFactory.State;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Finds the callers that cannot wait for a drain, because the drain waits for them. Such a caller
 * holds a draining session, and needs a second session to finish it. We call that a chain.
 *
 * <p>The thread does not identify a caller, since a thread pool works for many. Instead, we assume
 * a chain when a draining session of the same scope goes unused while the {@code open} is waiting.
 * All callers share the default scope, so there the waiting thread must also be the last that used
 * the session. Guarded by the manager's lock.
 */
final class Chains {
  private static final Duration SHORTEST_STALL = Duration.ofMillis(10);
  private static final Duration LONGEST_STALL = Duration.ofSeconds(5);

  private final Collection<Lease> leases;

  /** The leases are the manager's own. */
  Chains(Collection<Lease> leases) {
    this.leases = leases;
  }

  /** The sessions of these factories will be cancelled at that time. */
  void drainUntil(Collection<InstalledFactory> leaving, Duration end) {
    leases.stream()
        .filter(lease -> leaving.contains(lease.handle.factory()))
        .forEach(lease -> lease.drainEnd = Optional.of(end));
  }

  /** Whether a draining session has been found to wait for the caller of this open. */
  boolean include(OpenRequest open) {
    return candidates(open).stream().anyMatch(lease -> lease.chainHead);
  }

  private List<Lease> candidates(OpenRequest open) {
    boolean scopeNamesCaller = !open.scope.equals(WorkerScope.DEFAULT);
    return leases.stream()
        .filter(lease -> lease.handle.factory().state() == State.DRAINING)
        .filter(lease -> lease.scope.equals(open.scope))
        .filter(lease -> scopeNamesCaller || lease.session.lastThreadId() == open.threadId)
        .toList();
  }

  /** Watches the draining sessions that one waiting {@code open} may belong with. */
  final class Watch {
    private final OpenRequest open;
    private final Duration drainTime;
    private final Map<Lease, Long> lastSeen = new HashMap<>();
    private Optional<Duration> nextCheck = Optional.empty();

    Watch(OpenRequest open, Duration drainTime) {
      this.open = open;
      this.drainTime = drainTime;
    }

    /** Returns whether the open is part of a chain. */
    boolean check(Duration now) {
      List<Lease> draining = candidates(open);
      if (draining.isEmpty()) {
        nextCheck = Optional.empty();
      } else if (nextCheck.map(due -> due.compareTo(now) <= 0).orElse(true)) {
        for (Lease lease : draining) {
          Long before = lastSeen.put(lease, lease.session.useCount());
          if (before != null && lease.session.isUnusedSince(before)) {
            lease.chainHead = true;
          }
        }
        nextCheck = Optional.of(now.plus(stall(draining, now)));
      }
      return include(open);
    }

    /**
     * How long a session must go unused. Late in a drain this is shorter, so that the answer comes
     * before the drain ends.
     */
    private Duration stall(List<Lease> draining, Duration now) {
      List<Duration> limits = new ArrayList<>(List.of(drainTime.dividedBy(4), LONGEST_STALL));
      for (Lease lease : draining) {
        lease.drainEnd.ifPresent(end -> limits.add(end.minus(now).dividedBy(2)));
      }
      return Collections.max(List.of(Collections.min(limits), SHORTEST_STALL));
    }

    /** Empty if the last check found no draining session that it may belong with. */
    Optional<Duration> nextCheck() {
      return nextCheck;
    }
  }
}
