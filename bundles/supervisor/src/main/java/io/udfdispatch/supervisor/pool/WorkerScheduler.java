package io.udfdispatch.supervisor.pool;

import io.udfdispatch.api.ActivityListener;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.support.Timer;
import io.udfdispatch.support.Timer.Timeout;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps all of a host's workers and the claims that wait for one, and matches them up. Thread-safe.
 *
 * <p>Its lock guards this whole package. Every change goes through {@link #change}, which then
 * gives a worker to each claim that can have one. Calls to a session, a worker or the log are
 * queued with {@link #later}, and the same thread makes them after it has released the lock.
 */
public final class WorkerScheduler {
  private static final Logger LOG = LoggerFactory.getLogger(WorkerScheduler.class);

  final ActivityListener listener;
  final WarningLimiter retirements = new WarningLimiter(this);
  private final WarningLimiter refusals = new WarningLimiter(this);
  private final Timer timer;
  private final Set<Pool> pools = new LinkedHashSet<>();
  private final List<PooledWorker> workers = new ArrayList<>();
  private final WaitQueue queue = new WaitQueue();
  private List<Runnable> effects = new ArrayList<>();
  private Policy policy;
  private long startedWorkers;

  public WorkerScheduler(Policy policy, ActivityListener listener, Timer timer) {
    this.listener = listener;
    this.policy = policy;
    this.timer = timer;
  }

  /**
   * New caps apply at once, but no worker is taken from a session. The other settings apply to new
   * workers.
   */
  public void configure(Policy changed) {
    change(() -> policy = changed);
  }

  void change(Runnable change) {
    List<Runnable> due;
    synchronized (this) {
      change.run();
      if (queue.size() > 0) {
        serve();
      }
      pools.forEach(this::startSpares);
      due = effects;
      effects = new ArrayList<>();
    }
    for (Runnable effect : due) {
      try {
        effect.run();
      } catch (RuntimeException | Error e) {
        LOG.warn("A session or worker could not be told of a change.", e);
      }
    }
  }

  synchronized <T> T read(Supplier<T> query) {
    return query.get();
  }

  void later(Runnable effect) {
    if (!Thread.holdsLock(this)) {
      throw new IllegalStateException("This may be called only inside a change.");
    }
    effects.add(effect);
  }

  /** Makes a change after a delay. The change must check that it is still needed. */
  Timeout after(Duration delay, Runnable change) {
    return timer.schedule(delay, () -> change(change));
  }

  Duration now() {
    return timer.now();
  }

  Policy policy() {
    return policy;
  }

  /** The number of the next worker to start. */
  long nextNumber() {
    return startedWorkers;
  }

  List<PooledWorker> workers(Pool pool) {
    return workers.stream().filter(worker -> worker.pool.equals(pool)).toList();
  }

  List<Claim> waiting(Pool pool) {
    return queue.inTurn().stream().filter(claim -> claim.pool.equals(pool)).toList();
  }

  /** From now on the pool may have spares. */
  void addPool(Pool pool) {
    pools.add(pool);
  }

  void removePool(Pool pool) {
    pools.remove(pool);
  }

  void enqueue(Claim claim) {
    claim.waitingSince = now();
    queue.add(claim);
    Placement placement = serve();
    if (queue.size() > policy.maxWaiting()) {
      // The last in turn is the newest claim of the scope that has the most, so no scope can fill
      // the queue and shut out the others.
      List<Claim> queued =
          queue.inTurn().stream().filter(each -> !placement.hasPendingStart(each)).toList();
      if (queued.size() > policy.maxWaiting()) {
        Claim last = queued.get(queued.size() - 1);
        refuseForLackOfRoom(last, Refusals.queueFull(last, workers, policy.maxWaiting()));
      }
    }
    if (!queue.contains(claim)) {
      return;
    }
    Duration limit = claim.pool.rules().time(PoolSetting.MAX_WAIT);
    claim.timeout =
        after(
            limit,
            () -> {
              if (queue.contains(claim)) {
                refuseForLackOfRoom(claim, Refusals.timedOut(claim, limit, workers, queue.size()));
              }
            });
  }

  void dequeue(Claim claim) {
    queue.remove(claim);
  }

  void refuse(Claim claim, UdfException reason) {
    queue.remove(claim);
    later(() -> claim.listener.onRefusal(reason));
  }

  /** The error hides the names of other scopes, so they are logged for the operator. */
  private void refuseForLackOfRoom(Claim claim, UdfException reason) {
    refuse(claim, reason);
    String scope = UsageByScope.name(claim.scope);
    String usage = new UsageByScope(workers).forOperator();
    refusals.add(scope, "A session of the scope " + scope + " got no worker." + usage);
  }

  PooledWorker startWorker(Pool pool) {
    PooledWorker worker = new PooledWorker(this, pool, startedWorkers++, pool.newWorker());
    workers.add(worker);
    worker.start();
    return worker;
  }

  void remove(PooledWorker worker) {
    workers.remove(worker);
    worker.pool.completeIfClosed();
  }

  private Placement serve() {
    Placement placement = new Placement(this, workers);
    for (Claim claim : queue.inTurn()) {
      if (placement.place(claim)) {
        queue.served(claim);
      }
    }
    return placement;
  }

  /** Starts spares only while no cap is reached. At a cap they are the first to be evicted. */
  private void startSpares(Pool pool) {
    long wanted = pool.rules().get(PoolSetting.SPARES);
    if (wanted == 0 || !pool.mayStartSpares()) {
      return;
    }
    long spares =
        workers(pool).stream()
            .filter(worker -> worker.scope().isEmpty() && !worker.isStopping())
            .count();
    for (long count = spares; count < wanted && hasRoom(pool); count++) {
      startWorker(pool);
    }
  }

  private boolean hasRoom(Pool pool) {
    return Quota.onProcesses(pool).stream().noneMatch(quota -> quota.isFull(workers));
  }
}
