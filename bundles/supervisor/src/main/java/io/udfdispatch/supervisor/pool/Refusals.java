package io.udfdispatch.supervisor.pool;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import io.udfdispatch.api.PoolStatus;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.support.Words;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.TreeMap;

/** The errors for a claim that gets no worker. */
final class Refusals {
  private Refusals() {}

  static UdfException closed() {
    return UdfException.of(Kind.UNAVAILABLE, "The worker's dispatcher was closed.");
  }

  static UdfException timedOut(
      Claim claim, Duration waited, List<PooledWorker> workers, int waiting) {
    String summary =
        "%s waited %s for a worker (maxWorkerWaitMillis), among %s waiting. %s"
            .formatted(
                claim.function,
                Words.duration(waited),
                Words.count(waiting, "session"),
                cause(claim, workers));
    return UdfException.of(Kind.TIMEOUT, summary);
  }

  static UdfException queueFull(Claim claim, List<PooledWorker> workers, int limit) {
    String summary =
        "%s cannot wait for a worker, since %s may wait at most (maxWaitingSessions). %s"
            .formatted(claim.function, Words.count(limit, "session"), cause(claim, workers));
    return UdfException.builder(Kind.LIMIT, summary).retryable(true).build();
  }

  static UdfException startsFail(PoolStatus.BackOff backOff) {
    UdfException last = backOff.lastFailure();
    String note =
        " That was the last of %s in a row; the next may begin in %s."
            .formatted(
                Words.count(backOff.failures(), "failed start"),
                Words.duration(backOff.remaining()));
    return last.toBuilder().summary(last.summary() + note).build();
  }

  private static String cause(Claim claim, List<PooledWorker> workers) {
    Optional<PoolStatus.BackOff> deaths = claim.pool.deaths(Optional.of(claim.scope));
    if (deaths.isPresent() && claim.pool.isPausing(Optional.of(claim.scope))) {
      return "Restarts are backing off, after %s in a row. The last: %s"
          .formatted(
              Words.count(deaths.get().failures(), "death"), deaths.get().lastFailure().summary());
    }
    Optional<Quota> full = Placement.blockingCap(claim, workers);
    if (full.isPresent()) {
      return counts(claim, full.get(), workers) + " Open fewer sessions at once, or raise the cap.";
    }
    return ReservedCapacity.against(claim, workers, List.of())
        .map(reserve -> counts(claim, reserve.cap(), workers) + keptBack(reserve))
        .orElse("");
  }

  private static String keptBack(ReservedCapacity reserve) {
    return " Room for %s is kept for scopes that have none in use. Open fewer sessions at once, raise the cap, or set maxWorkersPerScope."
        .formatted(Words.count(reserve.size(), "worker"));
  }

  private static String counts(Claim claim, Quota quota, List<PooledWorker> workers) {
    List<PooledWorker> counted = workers.stream().filter(quota::counts).toList();
    String states =
        counted.stream()
            .collect(groupingBy(PooledWorker::state, TreeMap::new, counting()))
            .entrySet()
            .stream()
            .map(state -> state.getValue() + " " + state.getKey().name().toLowerCase(Locale.ROOT))
            .collect(joining(", "));
    String usage = quota.scope() == null ? new UsageByScope(counted).forCaller(claim.scope) : "";
    return quota.describe() + ", and has " + states + "." + usage;
  }
}
