package io.udfdispatch.supervisor.pool;

import static java.util.Comparator.comparing;
import static java.util.Comparator.reverseOrder;

import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.support.Timer.Timeout;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * One pass down the waiting line, which gives each claim a worker or makes room for it. Guarded by
 * the fleet's lock.
 */
final class Placement {
  /** The most recently used of the least busy, so that a surplus stays idle and retires. */
  private static final Comparator<Member> BEST_TO_USE =
      comparing((Member member) -> !member.isReady())
          .thenComparing(member -> member.claims().size())
          .thenComparing(Member::lastUsed, reverseOrder());

  /** One that is leaving anyway, then a spare, then the one that has been idle longest. */
  private static final Comparator<Member> BEST_TO_LOSE =
      comparing((Member member) -> !member.isStopping())
          .thenComparing(member -> member.scope().isPresent())
          .thenComparing(Member::isEarningItsStart)
          .thenComparing(Member::lastUsed);

  /** Claims of one kind fare alike. */
  private record Demand(
      Pool pool, WorkerScope scope, boolean needsNewWorker, boolean heldBackEnough) {}

  private final Fleet fleet;
  private final List<Member> members;

  /** For each worker that can start once another has gone, the claims that it will take. */
  private final List<List<Claim>> promises = new ArrayList<>();

  /** What this pass has found that it cannot meet. */
  private final Set<Demand> unmet = new HashSet<>();

  /** Those whose room goes to a claim further up the line. */
  private final Set<Member> spokenFor = new HashSet<>();

  /**
   * Caps under which a claim has waited long. Shared workers could otherwise stay busy for ever.
   */
  private final Set<Quota> contested = new HashSet<>();

  Placement(Fleet fleet, List<Member> members) {
    this.fleet = fleet;
    this.members = members;
  }

  /** The narrowest cap that keeps a new worker from starting for this claim. */
  static Optional<Quota> obstacle(Claim claim, List<Member> members) {
    return quotas(claim).filter(quota -> quota.isFull(members)).findFirst();
  }

  private static Stream<Quota> quotas(Claim claim) {
    return Stream.concat(
        Quota.onScope(claim.pool, claim.scope).stream(), Quota.onProcesses(claim.pool).stream());
  }

  /** Whether the claim waits only for a worker without sessions to go. */
  boolean isPromised(Claim claim) {
    return promises.stream().anyMatch(claims -> claims.contains(claim));
  }

  /** Returns whether the claim has stopped waiting. */
  boolean place(Claim claim) {
    noteIfHeldBack(claim);
    Demand demand = new Demand(claim.pool, claim.scope, claim.needsNewWorker, claim.heldBackEnough);
    if (unmet.contains(demand)) {
      return false;
    }
    List<Claim> coming = promises.stream().map(claims -> claims.get(0)).toList();
    boolean mayGrow = Reserve.against(claim, members, coming).isEmpty();
    // Joining a worker that is in use takes nothing from the reserve.
    Optional<Member> running =
        claim.needsNewWorker
            ? Optional.empty()
            : running(claim, member -> mayGrow || member.isInUse());
    if (running.isPresent()) {
      running.get().admit(claim);
      return true;
    }
    if (claim.pool.refuseIfStartsFail(claim)) {
      return true;
    }
    if (claim.pool.isPausing(Optional.of(claim.scope))) {
      return false;
    }
    Optional<Quota> obstacle = obstacle(claim, members);
    if (obstacle.isEmpty() && mayGrow) {
      fleet.recruit(claim.pool).admit(claim);
      return true;
    }
    boolean promised = sharePromise(claim) || (mayGrow && makeRoom(claim, obstacle.orElseThrow()));
    if (!promised) {
      unmet.add(demand);
    }
    return false;
  }

  private Optional<Member> running(Claim claim, Predicate<Member> allowed) {
    Optional<Member> own =
        withRoom(claim.pool, Optional.of(claim.scope))
            .filter(allowed)
            .filter(member -> claim.heldBackEnough || !isDraining(member))
            .min(BEST_TO_USE);
    if (own.isPresent()
        || Quota.onScope(claim.pool, claim.scope).stream()
            .anyMatch(quota -> quota.isFull(members))) {
      return own;
    }
    return withRoom(claim.pool, Optional.empty()).filter(allowed).min(BEST_TO_USE);
  }

  private Stream<Member> withRoom(Pool pool, Optional<WorkerScope> scope) {
    return members.stream()
        .filter(member -> member.pool.equals(pool) && member.scope().equals(scope))
        .filter(Member::hasRoom);
  }

  /** Whether a shared worker takes no more sessions, so that it comes free for another claim. */
  private boolean isDraining(Member member) {
    return member.isInUse() && contested.stream().anyMatch(quota -> quota.counts(member));
  }

  /**
   * The sessions of a draining worker may be waiting for this very claim, as in a chain of
   * functions. Nothing tells us so, and therefore a claim is held back only for a limited time.
   */
  private void noteIfHeldBack(Claim claim) {
    if (!contested.isEmpty()
        && claim.holdBack.equals(Timeout.NONE)
        && withRoom(claim.pool, Optional.of(claim.scope)).anyMatch(this::isDraining)) {
      claim.holdBack = fleet.after(patience(claim), () -> claim.heldBackEnough = true);
    }
  }

  private boolean sharePromise(Claim claim) {
    long seats = claim.needsNewWorker ? 0 : claim.pool.rules().sessionsPerWorker();
    for (List<Claim> claims : promises) {
      Claim first = claims.get(0);
      if (first.pool.equals(claim.pool)
          && first.scope.equals(claim.scope)
          && claims.size() < seats) {
        return claims.add(claim);
      }
    }
    return false;
  }

  private boolean makeRoom(Claim claim, Quota obstacle) {
    // Room would be of no use to a claim that a narrower cap will stop.
    if (quotas(claim).takeWhile(quota -> !quota.equals(obstacle)).anyMatch(this::willBeFull)) {
      return false;
    }
    Optional<Member> leaver =
        members.stream()
            .filter(member -> member.claims().isEmpty() && !member.isSlowToStop())
            .filter(member -> obstacle.counts(member) && !spokenFor.contains(member))
            .min(BEST_TO_LOSE);
    if (leaver.isEmpty()) {
      if (isOverdue(claim)) {
        contested.add(obstacle);
      }
      return false;
    }
    spokenFor.add(leaver.get());
    promises.add(new ArrayList<>(List.of(claim)));
    if (leaver.get().isEarningItsStart() && !isOverdue(claim)) {
      leaver.get().awaitLull();
    } else {
      leaver.get().makeWay();
    }
    return true;
  }

  private boolean willBeFull(Quota quota) {
    long staying =
        members.stream()
            .filter(member -> quota.counts(member) && !spokenFor.contains(member))
            .count();
    long coming = promises.stream().filter(claims -> quota.counts(claims.get(0))).count();
    return staying + coming >= quota.limit();
  }

  private boolean isOverdue(Claim claim) {
    return fleet.now().minus(claim.waitingSince).compareTo(patience(claim)) >= 0;
  }

  private static Duration patience(Claim claim) {
    return claim.pool.rules().time(PoolSetting.MAX_WAIT).dividedBy(4);
  }
}
