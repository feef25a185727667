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
 * One pass over the waiting claims, which gives each a worker or evicts one to make room for it.
 * Guarded by the scheduler's lock.
 */
final class Placement {
  /**
   * Prefers the least busy worker, then the most recently used, so that surplus workers stay idle
   * and retire.
   */
  private static final Comparator<PooledWorker> BEST_TO_USE =
      comparing((PooledWorker worker) -> !worker.isReady())
          .thenComparing(worker -> worker.claims().size())
          .thenComparing(PooledWorker::lastUsed, reverseOrder());

  /**
   * Prefers a worker that is stopping anyway, then a spare, then the one that has been idle
   * longest.
   */
  private static final Comparator<PooledWorker> BEST_TO_EVICT =
      comparing((PooledWorker worker) -> !worker.isStopping())
          .thenComparing(worker -> worker.scope().isPresent())
          .thenComparing(PooledWorker::isProtected)
          .thenComparing(PooledWorker::lastUsed);

  /** If one claim cannot be placed, neither can another with an equal demand. */
  private record Demand(
      Pool pool, WorkerScope scope, boolean needsNewWorker, boolean holdBackExpired) {}

  private final WorkerScheduler scheduler;
  private final List<PooledWorker> workers;

  /**
   * One entry for each worker that will start when an evicted one has gone: the claims that it will
   * serve.
   */
  private final List<List<Claim>> pendingStarts = new ArrayList<>();

  /** The demands that this pass could not meet. */
  private final Set<Demand> unmet = new HashSet<>();

  /** The workers that this pass has chosen to evict for earlier claims. */
  private final Set<PooledWorker> toEvict = new HashSet<>();

  /**
   * The caps that have made a claim overdue. Shared workers under them take no more sessions, since
   * they might otherwise stay busy for ever.
   */
  private final Set<Quota> overdueCaps = new HashSet<>();

  Placement(WorkerScheduler scheduler, List<PooledWorker> workers) {
    this.scheduler = scheduler;
    this.workers = workers;
  }

  /** The narrowest cap that keeps a new worker from starting for this claim. */
  static Optional<Quota> blockingCap(Claim claim, List<PooledWorker> workers) {
    return quotas(claim).filter(quota -> quota.isFull(workers)).findFirst();
  }

  private static Stream<Quota> quotas(Claim claim) {
    return Stream.concat(
        Quota.onScope(claim.pool, claim.scope).stream(), Quota.onProcesses(claim.pool).stream());
  }

  /** Whether the claim waits only for an evicted worker to stop. */
  boolean hasPendingStart(Claim claim) {
    return pendingStarts.stream().anyMatch(claims -> claims.contains(claim));
  }

  /** Returns whether the claim has stopped waiting. */
  boolean place(Claim claim) {
    noteIfHeldBack(claim);
    Demand demand =
        new Demand(claim.pool, claim.scope, claim.needsNewWorker, claim.holdBackExpired);
    if (unmet.contains(demand)) {
      return false;
    }
    List<Claim> coming = pendingStarts.stream().map(claims -> claims.get(0)).toList();
    boolean mayGrow = ReservedCapacity.against(claim, workers, coming).isEmpty();
    // Joining a worker that is in use takes nothing from the reserve.
    Optional<PooledWorker> running =
        claim.needsNewWorker
            ? Optional.empty()
            : running(claim, worker -> mayGrow || worker.isInUse());
    if (running.isPresent()) {
      running.get().assign(claim);
      return true;
    }
    if (claim.pool.refuseIfStartsFail(claim)) {
      return true;
    }
    if (claim.pool.isPausing(Optional.of(claim.scope))) {
      return false;
    }
    Optional<Quota> blockingCap = blockingCap(claim, workers);
    if (blockingCap.isEmpty() && mayGrow) {
      scheduler.startWorker(claim.pool).assign(claim);
      return true;
    }
    boolean pending =
        joinPendingStart(claim) || (mayGrow && makeRoom(claim, blockingCap.orElseThrow()));
    if (!pending) {
      unmet.add(demand);
    }
    return false;
  }

  private Optional<PooledWorker> running(Claim claim, Predicate<PooledWorker> allowed) {
    Optional<PooledWorker> own =
        withRoom(claim.pool, Optional.of(claim.scope))
            .filter(allowed)
            .filter(worker -> claim.holdBackExpired || !isDraining(worker))
            .min(BEST_TO_USE);
    if (own.isPresent()
        || Quota.onScope(claim.pool, claim.scope).stream()
            .anyMatch(quota -> quota.isFull(workers))) {
      return own;
    }
    return withRoom(claim.pool, Optional.empty()).filter(allowed).min(BEST_TO_USE);
  }

  private Stream<PooledWorker> withRoom(Pool pool, Optional<WorkerScope> scope) {
    return workers.stream()
        .filter(worker -> worker.pool.equals(pool) && worker.scope().equals(scope))
        .filter(PooledWorker::hasRoom);
  }

  /** Whether a shared worker takes no more sessions, so that it comes free for another claim. */
  private boolean isDraining(PooledWorker worker) {
    return worker.isInUse() && overdueCaps.stream().anyMatch(quota -> quota.counts(worker));
  }

  /**
   * The sessions of a draining worker may be waiting for this claim, as in a chain of functions. We
   * cannot detect that, so a claim is kept off the worker only for a limited time.
   */
  private void noteIfHeldBack(Claim claim) {
    if (!overdueCaps.isEmpty()
        && claim.holdBack.equals(Timeout.NONE)
        && withRoom(claim.pool, Optional.of(claim.scope)).anyMatch(this::isDraining)) {
      claim.holdBack = scheduler.after(overdueAfter(claim), () -> claim.holdBackExpired = true);
    }
  }

  private boolean joinPendingStart(Claim claim) {
    long capacity = claim.needsNewWorker ? 0 : claim.pool.rules().sessionsPerWorker();
    for (List<Claim> claims : pendingStarts) {
      Claim first = claims.get(0);
      if (first.pool.equals(claim.pool)
          && first.scope.equals(claim.scope)
          && claims.size() < capacity) {
        return claims.add(claim);
      }
    }
    return false;
  }

  private boolean makeRoom(Claim claim, Quota blockingCap) {
    // An eviction would not help a claim that a narrower cap is going to block.
    if (quotas(claim).takeWhile(quota -> !quota.equals(blockingCap)).anyMatch(this::willBeFull)) {
      return false;
    }
    Optional<PooledWorker> candidate =
        workers.stream()
            .filter(worker -> worker.claims().isEmpty() && !worker.isSlowToStop())
            .filter(worker -> blockingCap.counts(worker) && !toEvict.contains(worker))
            .min(BEST_TO_EVICT);
    if (candidate.isEmpty()) {
      if (isOverdue(claim)) {
        overdueCaps.add(blockingCap);
      }
      return false;
    }
    toEvict.add(candidate.get());
    pendingStarts.add(new ArrayList<>(List.of(claim)));
    if (candidate.get().isProtected() && !isOverdue(claim)) {
      candidate.get().recheckLater();
    } else {
      candidate.get().evict();
    }
    return true;
  }

  private boolean willBeFull(Quota quota) {
    long staying =
        workers.stream()
            .filter(worker -> quota.counts(worker) && !toEvict.contains(worker))
            .count();
    long coming = pendingStarts.stream().filter(claims -> quota.counts(claims.get(0))).count();
    return staying + coming >= quota.limit();
  }

  private boolean isOverdue(Claim claim) {
    return scheduler.now().minus(claim.waitingSince).compareTo(overdueAfter(claim)) >= 0;
  }

  /**
   * A quarter of the longest wait. After that, the shared workers in a claim's way take no more
   * sessions, so that they come free.
   */
  private static Duration overdueAfter(Claim claim) {
    return claim.pool.rules().time(PoolSetting.MAX_WAIT).dividedBy(4);
  }
}
