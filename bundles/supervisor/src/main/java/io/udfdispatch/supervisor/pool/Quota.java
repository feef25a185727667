package io.udfdispatch.supervisor.pool;

import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.support.Words;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A cap on some of the host's workers. A worker counts until its processes are gone.
 *
 * @param pool whose workers count, or null for every pool's
 * @param scope whose workers count, or null for every scope's, and the spares
 */
record Quota(@Nullable Pool pool, @Nullable WorkerScope scope, long limit) {
  /** The caps on a scope's workers, narrowest first. */
  static List<Quota> onScope(Pool pool, WorkerScope scope) {
    PoolRules rules = pool.rules();
    return List.of(
        new Quota(pool, scope, rules.get(PoolSetting.MAX_WORKERS_PER_SCOPE)),
        new Quota(null, scope, rules.host().get(PoolSetting.MAX_WORKERS_PER_SCOPE)));
  }

  /** The caps on any new process of a pool, narrowest first. */
  static List<Quota> onProcesses(Pool pool) {
    PoolRules rules = pool.rules();
    return List.of(
        new Quota(pool, null, rules.get(PoolSetting.MAX_WORKERS)),
        new Quota(null, null, rules.host().get(PoolSetting.MAX_WORKERS)));
  }

  boolean counts(PooledWorker worker) {
    return counts(worker.pool, worker.scope());
  }

  boolean counts(Claim claim) {
    return counts(claim.pool, Optional.of(claim.scope));
  }

  private boolean counts(Pool workersPool, Optional<WorkerScope> workersScope) {
    return (pool == null || pool.equals(workersPool))
        && (scope == null || workersScope.equals(Optional.of(scope)));
  }

  boolean isFull(List<PooledWorker> workers) {
    return workers.size() >= limit && workers.stream().filter(this::counts).count() >= limit;
  }

  /** Such as "The scope acme may have 4 workers (maxWorkersPerScope)". */
  String describe() {
    PoolSetting setting =
        scope == null ? PoolSetting.MAX_WORKERS : PoolSetting.MAX_WORKERS_PER_SCOPE;
    // If the pool has not lowered the cap, it is the host's cap that has been reached.
    boolean tuned = pool != null && limit < pool.rules().host().get(setting);
    String whole = tuned ? "The specification" : "The host";
    return "%s may have %s%s (%s%s)"
        .formatted(
            scope == null ? whole : "The scope " + scope,
            Words.count(limit, "worker"),
            scope != null && tuned ? " of this specification" : "",
            tuned ? Tuning.PREFIX : "",
            setting.key());
  }
}
