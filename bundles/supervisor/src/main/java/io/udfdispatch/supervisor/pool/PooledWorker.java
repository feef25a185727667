package io.udfdispatch.supervisor.pool;

import io.udfdispatch.api.ActivityListener.Cause;
import io.udfdispatch.api.PoolStatus;
import io.udfdispatch.api.PoolStatus.State;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.spi.WorkerStream.Ending;
import io.udfdispatch.supervisor.WorkerConnection;
import io.udfdispatch.supervisor.process.ChildProcess;
import io.udfdispatch.supervisor.worker.Diagnosis;
import io.udfdispatch.supervisor.worker.Worker;
import io.udfdispatch.support.Timer.Timeout;
import io.udfdispatch.support.text.Text;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A pool's record of one {@link Worker}: its scope, its sessions, and when it retires. A worker
 * belongs for good to the first scope that uses it. Guarded by the scheduler's lock.
 */
final class PooledWorker {
  private static final Logger LOG = LoggerFactory.getLogger(PooledWorker.class);
  private static final int LONGEST_REASON = 500;

  final Pool pool;

  /** Workers are numbered across the host, in the order in which they start. */
  final long number;

  private final WorkerScheduler scheduler;
  private final Worker worker;
  private final Duration createdAt;
  private final EvictionTimer eviction;
  private final List<Claim> claims = new ArrayList<>();
  private Optional<WorkerScope> scope = Optional.empty();
  private @Nullable WorkerConnection connection;
  private @Nullable ExitReport death;
  private long uses;
  private Duration lastUsed;
  private Timeout idleTimeout = Timeout.NONE;
  private Timeout ageTimeout = Timeout.NONE;
  private boolean clean = true;
  private boolean retiring;
  private boolean stopping;

  PooledWorker(WorkerScheduler scheduler, Pool pool, long number, Worker worker) {
    this.scheduler = scheduler;
    this.pool = pool;
    this.number = number;
    this.worker = worker;
    eviction = new EvictionTimer(scheduler);
    createdAt = scheduler.now();
    lastUsed = createdAt;
  }

  void start() {
    scheduler.later(() -> worker.start(new Observer()));
  }

  String id() {
    return worker.shortId();
  }

  Optional<WorkerScope> scope() {
    return scope;
  }

  List<Claim> claims() {
    return claims;
  }

  Duration lastUsed() {
    return lastUsed;
  }

  boolean isReady() {
    return connection != null;
  }

  /** Whether it has a session, or is starting for one. */
  boolean isInUse() {
    return !claims.isEmpty();
  }

  boolean isStopping() {
    return stopping;
  }

  boolean hasRoom() {
    return !retiring && claims.size() < pool.rules().sessionsPerWorker();
  }

  void assign(Claim claim) {
    idleTimeout.cancel();
    if (scope.isEmpty() && isReady()) {
      pool.spareTaken();
    }
    scope = Optional.of(claim.scope);
    worker.logAs(claim.scope);
    claims.add(claim);
    claim.worker = this;
    if (++uses >= pool.rules().get(PoolSetting.MAX_USES)) {
      retire("it has had its last use");
    }
    WorkerConnection connection = this.connection;
    if (connection != null) {
      scheduler.later(() -> claim.listener.onWorker(worker, connection, true));
    }
  }

  void release(Claim claim, Ending ending) {
    claims.remove(claim);
    claim.worker = null;
    lastUsed = scheduler.now();
    PoolRules rules = pool.rules();
    if (!isReady()) {
      if (claims.isEmpty()) {
        retire("nobody waits for it");
      }
    } else if (ending == Ending.BROKEN) {
      clean = false;
      retire("a stream did not end cleanly");
    } else if (!rules.specification().supportsReuse()) {
      retire("it cannot be reused");
    } else if (exceeds(rules.retireAboveBytes())) {
      retire("it has grown too large");
    }
    if (claims.isEmpty()) {
      becomeIdle(rules.time(PoolSetting.IDLE_TIME));
    }
  }

  private boolean exceeds(long bytes) {
    return bytes != Long.MAX_VALUE
        && worker.process().map(ChildProcess::residentBytes).orElse(0L) > bytes;
  }

  private void becomeIdle(Duration idleTime) {
    if (retiring || idleTime.isZero()) {
      retire("it is not kept idle");
      return;
    }
    long usesThen = uses;
    idleTimeout =
        scheduler.after(
            idleTime,
            () -> {
              if (uses == usesThen) {
                retire("it has been idle");
              }
            });
  }

  /** It takes no more sessions, and stops as soon as it has none. */
  void retire(String reason) {
    if (!retiring) {
      retiring = true;
      idleTimeout.cancel();
      ageTimeout.cancel();
      scheduler.later(() -> LOG.debug("The worker {} retires: {}.", worker.shortId(), reason));
    }
    if (claims.isEmpty() && !stopping) {
      stopping = true;
      Ending ending = clean && isReady() ? Ending.CLEAN : Ending.BROKEN;
      scheduler.later(() -> worker.stop(ending));
    }
  }

  void retireAtItsRequest(Claim claim, String reason) {
    String shown = Text.start(reason, LONGEST_REASON);
    String line =
        "[%s %s] The worker asked to be replaced after running %s: %s"
            .formatted(id(), claim.scope, claim.function, shown);
    scheduler.retirements.add(shown, Text.line(line));
    retire("it asked to");
  }

  boolean isProtected() {
    return !retiring && scope.isPresent() && eviction.isProtected(lastUsed);
  }

  void recheckLater() {
    eviction.recheckLater(lastUsed);
  }

  /** Stops it so that a waiting claim can start a worker in its place. */
  void evict() {
    retire("another needs its room");
    eviction.onStopRequested(pool.rules().host().limits().shutdown());
  }

  boolean isSlowToStop() {
    return eviction.isSlowToStop();
  }

  /** Fails its sessions, and stops it. */
  void abort(Diagnosis reason) {
    for (Claim claim : claims) {
      clean = false;
      claim.worker = null;
      scheduler.later(() -> claim.listener.onRefusal(reason.about(claim.function)));
    }
    claims.clear();
    retire("its sessions were failed");
  }

  State state() {
    if (retiring) {
      return stopping ? State.STOPPING : State.RETIRING;
    }
    if (!isReady()) {
      return State.STARTING;
    }
    if (scope.isEmpty()) {
      return State.SPARE;
    }
    return claims.isEmpty() ? State.IDLE : State.BUSY;
  }

  /**
   * Reads the pool's state now. The supplier asks the operating system for the rest, so call it
   * after releasing the lock.
   */
  Supplier<PoolStatus.Worker> status() {
    Optional<ChildProcess> process = worker.process();
    Optional<WorkerScope> owner = scope;
    State state = state();
    int sessions = claims.size();
    long usesNow = uses;
    Duration age = scheduler.now().minus(createdAt);
    return () ->
        new WorkerStatus(
            worker.shortId(),
            process.stream().mapToLong(ChildProcess::pid).findAny(),
            owner,
            state,
            sessions,
            usesNow,
            age,
            process.map(ChildProcess::residentBytes).orElse(0L),
            worker.metrics(),
            worker.lastOutput());
  }

  private void ready(WorkerConnection connection) {
    this.connection = connection;
    Duration startTime = scheduler.now().minus(createdAt);
    eviction.begin(startTime);
    scheduler.later(() -> scheduler.listener.workerStarted(pool.specification, startTime));
    pool.started();
    claims.forEach(
        claim -> scheduler.later(() -> claim.listener.onWorker(worker, connection, false)));
    if (!retiring && pool.rules().isSet(PoolSetting.MAX_AGE)) {
      ageTimeout =
          scheduler.after(pool.rules().time(PoolSetting.MAX_AGE), () -> retire("it is old"));
    }
  }

  private void failedToStart(Diagnosis diagnosis) {
    if (!stopping) {
      pool.failedToStart(this, diagnosis);
      recordFailure(diagnosis, failure -> Cause.FAILED_TO_START);
      abort(diagnosis);
    }
  }

  private void died(Diagnosis diagnosis, Diagnosis withOutput) {
    if (!stopping) {
      pool.died(this, withOutput);
      recordFailure(withOutput, ExitReport::causeOf);
      claims.forEach(
          claim -> scheduler.later(() -> claim.listener.onDeath(diagnosis.about(claim.function))));
      clean = false;
      retire("it died");
    }
  }

  private void recordFailure(Diagnosis diagnosis, Function<UdfException, Cause> cause) {
    UdfException failure =
        diagnosis.about(claims.isEmpty() ? "no function" : claims.get(0).function);
    death = exitReport(cause.apply(failure), Optional.of(failure));
    if (claims.isEmpty()) {
      scheduler.later(() -> LOG.warn("[{}] {}", worker.shortId(), failure.getMessage()));
    }
  }

  private ExitReport exitReport(Cause cause, Optional<UdfException> failure) {
    return new ExitReport(
        worker.shortId(), pool.specification, scope, cause, failure, claims.size());
  }

  private void gone() {
    eviction.end();
    ExitReport end =
        death != null
            ? death
            : exitReport(clean ? Cause.RETIRED : Cause.DISCARDED, Optional.empty());
    scheduler.later(() -> scheduler.listener.workerEnded(end));
    scheduler.remove(this);
  }

  private final class Observer implements Worker.Observer {
    @Override
    public void onReady(WorkerConnection connection) {
      scheduler.change(() -> ready(connection));
    }

    @Override
    public void onStartFailed(Diagnosis diagnosis) {
      Diagnosis withOutput = withOutput(diagnosis);
      scheduler.change(() -> failedToStart(withOutput));
    }

    @Override
    public void onDeath(Diagnosis diagnosis) {
      Diagnosis withOutput = withOutput(diagnosis);
      scheduler.change(() -> died(diagnosis, withOutput));
    }

    @Override
    public void onGone() {
      scheduler.change(PooledWorker.this::gone);
    }

    private Diagnosis withOutput(Diagnosis diagnosis) {
      String output = worker.lastOutput();
      return function -> {
        UdfException failure = diagnosis.about(function);
        return output.isEmpty() ? failure : failure.toBuilder().lastOutput(output).build();
      };
    }
  }
}
