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
 * All of a host's workers, and the sessions that wait for one. Thread-safe.
 *
 * <p>Its lock guards this whole package. Every change goes through {@link #change}, which then
 * serves whoever can be served. Whatever reaches outside, be it a session, a worker or the log, is
 * queued with {@link #later} and done by the same thread once it has let go of the lock.
 */
public final class Fleet {
  private static final Logger LOG = LoggerFactory.getLogger(Fleet.class);

  final ActivityListener listener;
  final Warnings retirements = new Warnings(this);
  private final Warnings refusals = new Warnings(this);
  private final Timer timer;
  private final Set<Pool> pools = new LinkedHashSet<>();
  private final List<Member> members = new ArrayList<>();
  private final WaitingLine line = new WaitingLine();
  private List<Runnable> effects = new ArrayList<>();
  private Policy policy;
  private long recruited;

  public Fleet(Policy policy, ActivityListener listener, Timer timer) {
    this.listener = listener;
    this.policy = policy;
    this.timer = timer;
  }

  /** Caps apply at once, though no worker is taken from a session. The rest applies to new ones. */
  public void configure(Policy changed) {
    change(() -> policy = changed);
  }

  void change(Runnable change) {
    List<Runnable> due;
    synchronized (this) {
      change.run();
      if (line.size() > 0) {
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
      throw new IllegalStateException("Effects belong to a change.");
    }
    effects.add(effect);
  }

  /** Makes a change after a delay. It must check that it still applies. */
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
    return recruited;
  }

  List<Member> members(Pool pool) {
    return members.stream().filter(member -> member.pool.equals(pool)).toList();
  }

  List<Claim> waiting(Pool pool) {
    return line.inTurn().stream().filter(claim -> claim.pool.equals(pool)).toList();
  }

  /** From now on the pool may have spares. */
  void enlist(Pool pool) {
    pools.add(pool);
  }

  void discharge(Pool pool) {
    pools.remove(pool);
  }

  void enqueue(Claim claim) {
    claim.waitingSince = now();
    line.add(claim);
    Placement placement = serve();
    if (line.size() > policy.maxWaiting()) {
      // The last in turn is the newest of the scope with the most, so none can crowd others out.
      List<Claim> queued =
          line.inTurn().stream().filter(each -> !placement.isPromised(each)).toList();
      if (queued.size() > policy.maxWaiting()) {
        Claim last = queued.get(queued.size() - 1);
        refuseForLackOfRoom(last, Refusals.lineFull(last, members, policy.maxWaiting()));
      }
    }
    if (!line.contains(claim)) {
      return;
    }
    Duration limit = claim.pool.rules().time(PoolSetting.MAX_WAIT);
    claim.timeout =
        after(
            limit,
            () -> {
              if (line.contains(claim)) {
                refuseForLackOfRoom(claim, Refusals.timedOut(claim, limit, members, line.size()));
              }
            });
  }

  void dequeue(Claim claim) {
    line.remove(claim);
  }

  void refuse(Claim claim, UdfException reason) {
    line.remove(claim);
    later(() -> claim.holder.onRefusal(reason));
  }

  /** The error keeps other tenants' names from a tenant, so the operator gets them in the log. */
  private void refuseForLackOfRoom(Claim claim, UdfException reason) {
    refuse(claim, reason);
    String scope = Holders.name(claim.scope);
    String holders = new Holders(members).forOperator();
    refusals.add(scope, "A session of the scope " + scope + " got no worker." + holders);
  }

  Member recruit(Pool pool) {
    Member member = new Member(this, pool, recruited++, pool.newWorker());
    members.add(member);
    member.start();
    return member;
  }

  void remove(Member member) {
    members.remove(member);
    member.pool.completeIfClosed();
  }

  private Placement serve() {
    Placement placement = new Placement(this, members);
    for (Claim claim : line.inTurn()) {
      if (placement.place(claim)) {
        line.served(claim);
      }
    }
    return placement;
  }

  /** Spares take only room that is free, and give it up first. */
  private void startSpares(Pool pool) {
    long wanted = pool.rules().get(PoolSetting.SPARES);
    if (wanted == 0 || !pool.mayStartSpares()) {
      return;
    }
    long spares =
        members(pool).stream()
            .filter(member -> member.scope().isEmpty() && !member.isStopping())
            .count();
    for (long count = spares; count < wanted && hasRoom(pool); count++) {
      recruit(pool);
    }
  }

  private boolean hasRoom(Pool pool) {
    return Quota.onProcesses(pool).stream().noneMatch(quota -> quota.isFull(members));
  }
}
