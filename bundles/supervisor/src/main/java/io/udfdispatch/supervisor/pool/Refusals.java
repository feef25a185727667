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

/** The words for each reason why a claim gets no worker. */
final class Refusals {
  private Refusals() {}

  static UdfException closed() {
    return UdfException.of(Kind.UNAVAILABLE, "The worker's dispatcher was closed.");
  }

  static UdfException timedOut(Claim claim, Duration waited, List<Member> members, int waiting) {
    String summary =
        "%s waited %s for a worker (maxWorkerWaitMillis), among %s waiting. %s"
            .formatted(
                claim.function,
                Words.duration(waited),
                Words.count(waiting, "session"),
                cause(claim, members));
    return UdfException.of(Kind.TIMEOUT, summary);
  }

  static UdfException lineFull(Claim claim, List<Member> members, int limit) {
    String summary =
        "%s cannot wait for a worker, since %s may wait at most (maxWaitingSessions). %s"
            .formatted(claim.function, Words.count(limit, "session"), cause(claim, members));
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

  private static String cause(Claim claim, List<Member> members) {
    Optional<PoolStatus.BackOff> deaths = claim.pool.deaths(Optional.of(claim.scope));
    if (deaths.isPresent() && claim.pool.isPausing(Optional.of(claim.scope))) {
      return "Restarts are backing off, after %s in a row. The last: %s"
          .formatted(
              Words.count(deaths.get().failures(), "death"), deaths.get().lastFailure().summary());
    }
    return Placement.obstacle(claim, members)
        .map(quota -> counts(claim, quota, members.stream().filter(quota::counts).toList()))
        .orElse("");
  }

  private static String counts(Claim claim, Quota quota, List<Member> counted) {
    String states =
        counted.stream()
            .collect(groupingBy(Member::state, TreeMap::new, counting()))
            .entrySet()
            .stream()
            .map(state -> state.getValue() + " " + state.getKey().name().toLowerCase(Locale.ROOT))
            .collect(joining(", "));
    long own =
        counted.stream()
            .flatMap(member -> member.claims().stream())
            .filter(other -> other.opener.equals(claim.opener))
            .count();
    String repair =
        own == 0
            ? "Open fewer sessions at once, or raise the cap."
            : "This thread itself opened %s on them, and may be waiting for itself. Close one first, or raise the cap."
                .formatted(Words.count(own, "session"));
    return quota.describe() + ", and has " + states + ". " + repair;
  }
}
