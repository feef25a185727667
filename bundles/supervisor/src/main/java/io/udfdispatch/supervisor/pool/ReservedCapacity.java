package io.udfdispatch.supervisor.pool;

import io.udfdispatch.api.WorkerScope;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The last eighth of a cap on workers. It is kept for scopes that have no worker in use, so that
 * one scope's stuck sessions cannot shut out all others.
 *
 * <p>Only workers in use count, because an idle one can be evicted. The rule does not apply to the
 * default scope, which is not a tenant, or when {@code maxWorkersPerScope} is set.
 */
record ReservedCapacity(Quota cap) {
  private static final int PARTS = 8;

  /**
   * The narrowest reserve that keeps a claim from putting one more worker to use.
   *
   * @param coming a claim for each worker that is about to be started
   */
  static Optional<ReservedCapacity> against(
      Claim claim, List<PooledWorker> workers, List<Claim> coming) {
    PoolRules rules = claim.pool.rules();
    if (claim.scope.equals(WorkerScope.DEFAULT)
        || rules.host().get(PoolSetting.MAX_WORKERS_PER_SCOPE) != Long.MAX_VALUE) {
      return Optional.empty();
    }
    // A specification's own cap on scopes replaces only its own reserve.
    boolean poolHasOne = !rules.isSet(PoolSetting.MAX_WORKERS_PER_SCOPE);
    return Quota.onProcesses(claim.pool).stream()
        .filter(cap -> cap.pool() == null || poolHasOne)
        .map(ReservedCapacity::new)
        .filter(reserve -> reserve.excludes(claim.scope, workers, coming))
        .findFirst();
  }

  long size() {
    return cap.limit() / PARTS;
  }

  private boolean excludes(WorkerScope scope, List<PooledWorker> workers, List<Claim> coming) {
    long unreserved = cap.limit() - size();
    if (size() == 0 || workers.size() + coming.size() < unreserved) {
      return false;
    }
    List<Claim> oneForEachWorker =
        Stream.concat(
                workers.stream()
                    .filter(PooledWorker::isInUse)
                    .map(worker -> worker.claims().get(0)),
                coming.stream())
            .filter(cap::counts)
            .toList();
    return oneForEachWorker.size() >= unreserved
        && oneForEachWorker.stream().anyMatch(claim -> claim.scope.equals(scope));
  }
}
