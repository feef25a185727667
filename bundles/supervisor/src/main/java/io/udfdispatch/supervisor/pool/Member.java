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
 * A worker on a pool's books: whose it is, which sessions it has, and when it retires. It belongs
 * to the first scope that uses it, for good. Guarded by the fleet's lock.
 */
final class Member {
  private static final Logger LOG = LoggerFactory.getLogger(Member.class);
  private static final int LONGEST_REASON = 500;

  final Pool pool;

  /** Rises with each worker of the host. */
  final long number;

  private final Fleet fleet;
  private final Worker worker;
  private final Duration born;
  private final Tenure tenure;
  private final List<Claim> claims = new ArrayList<>();
  private Optional<WorkerScope> scope = Optional.empty();
  private @Nullable WorkerConnection connection;
  private @Nullable Obituary death;
  private long uses;
  private Duration lastUsed;
  private Timeout idleTimeout = Timeout.NONE;
  private Timeout ageTimeout = Timeout.NONE;
  private boolean trusted = true;
  private boolean retiring;
  private boolean stopping;

  Member(Fleet fleet, Pool pool, long number, Worker worker) {
    this.fleet = fleet;
    this.pool = pool;
    this.number = number;
    this.worker = worker;
    tenure = new Tenure(fleet);
    born = fleet.now();
    lastUsed = born;
  }

  void start() {
    fleet.later(() -> worker.start(new Observer()));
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

  void admit(Claim claim) {
    idleTimeout.cancel();
    if (scope.isEmpty() && isReady()) {
      pool.spareTaken();
    }
    scope = Optional.of(claim.scope);
    worker.belongTo(claim.scope);
    claims.add(claim);
    claim.member = this;
    if (++uses >= pool.rules().get(PoolSetting.MAX_USES)) {
      retire("it has had its last use");
    }
    WorkerConnection link = connection;
    if (link != null) {
      fleet.later(() -> claim.holder.onWorker(worker, link, true));
    }
  }

  void dismiss(Claim claim, Ending ending) {
    claims.remove(claim);
    claim.member = null;
    lastUsed = fleet.now();
    PoolRules rules = pool.rules();
    if (!isReady()) {
      if (claims.isEmpty()) {
        retire("nobody waits for it");
      }
    } else if (ending == Ending.BROKEN) {
      trusted = false;
      retire("a stream did not end cleanly");
    } else if (!rules.specification().supportsReuse()) {
      retire("it cannot be reused");
    } else if (exceeds(rules.retireAboveBytes())) {
      retire("it has grown too large");
    }
    if (claims.isEmpty()) {
      rest(rules.time(PoolSetting.IDLE_TIME));
    }
  }

  private boolean exceeds(long bytes) {
    return bytes != Long.MAX_VALUE
        && worker.process().map(ChildProcess::residentBytes).orElse(0L) > bytes;
  }

  private void rest(Duration idleTime) {
    if (retiring || idleTime.isZero()) {
      retire("it is not kept idle");
      return;
    }
    long usesThen = uses;
    idleTimeout =
        fleet.after(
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
      fleet.later(() -> LOG.debug("The worker {} retires: {}.", worker.shortId(), reason));
    }
    if (claims.isEmpty() && !stopping) {
      stopping = true;
      Ending ending = trusted && isReady() ? Ending.CLEAN : Ending.BROKEN;
      fleet.later(() -> worker.stop(ending));
    }
  }

  void retireAtItsRequest(Claim claim, String reason) {
    String shown = Text.start(reason, LONGEST_REASON);
    String line =
        "[%s %s] The worker asked to be replaced after running %s: %s"
            .formatted(id(), claim.scope, claim.function, shown);
    fleet.retirements.add(shown, Text.line(line));
    retire("it asked to");
  }

  boolean isEarningItsStart() {
    return !retiring && scope.isPresent() && tenure.isEarningItsStart(lastUsed);
  }

  void awaitLull() {
    tenure.awaitLull(lastUsed);
  }

  /** Stops it for a claim that needs its room, and that looks elsewhere if this takes long. */
  void makeWay() {
    retire("another needs its room");
    tenure.giveNotice(pool.rules().host().limits().shutdown());
  }

  boolean isSlowToStop() {
    return tenure.isSlowToStop();
  }

  /** Takes it from its sessions, and stops it. */
  void seize(Diagnosis reason) {
    for (Claim claim : claims) {
      trusted = false;
      claim.member = null;
      fleet.later(() -> claim.holder.onRefusal(reason.about(claim.function)));
    }
    claims.clear();
    retire("it was taken from its sessions");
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

  /** Reads the books now. The rest comes from the system, so get it once the lock is free. */
  Supplier<PoolStatus.Worker> status() {
    Optional<ChildProcess> process = worker.process();
    Optional<WorkerScope> owner = scope;
    State state = state();
    int sessions = claims.size();
    long usesNow = uses;
    Duration age = fleet.now().minus(born);
    return () ->
        new MemberStatus(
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

  private void ready(WorkerConnection link) {
    connection = link;
    Duration startTime = fleet.now().minus(born);
    tenure.begin(startTime);
    fleet.later(() -> fleet.listener.workerStarted(pool.specification, startTime));
    pool.started();
    claims.forEach(claim -> fleet.later(() -> claim.holder.onWorker(worker, link, false)));
    if (!retiring && pool.rules().isSet(PoolSetting.MAX_AGE)) {
      ageTimeout = fleet.after(pool.rules().time(PoolSetting.MAX_AGE), () -> retire("it is old"));
    }
  }

  private void failedToStart(Diagnosis diagnosis) {
    if (!stopping) {
      pool.failedToStart(this, diagnosis);
      record(diagnosis, failure -> Cause.FAILED_TO_START);
      seize(diagnosis);
    }
  }

  private void died(Diagnosis diagnosis, Diagnosis withOutput) {
    if (!stopping) {
      pool.died(this, withOutput);
      record(withOutput, Obituary::causeOf);
      claims.forEach(
          claim -> fleet.later(() -> claim.holder.onDeath(diagnosis.about(claim.function))));
      trusted = false;
      retire("it died");
    }
  }

  private void record(Diagnosis diagnosis, Function<UdfException, Cause> cause) {
    UdfException failure =
        diagnosis.about(claims.isEmpty() ? "no function" : claims.get(0).function);
    death = obituary(cause.apply(failure), Optional.of(failure));
    if (claims.isEmpty()) {
      fleet.later(() -> LOG.warn("[{}] {}", worker.shortId(), failure.getMessage()));
    }
  }

  private Obituary obituary(Cause cause, Optional<UdfException> failure) {
    return new Obituary(worker.shortId(), pool.specification, scope, cause, failure, claims.size());
  }

  private void gone() {
    tenure.end();
    Obituary end =
        death != null
            ? death
            : obituary(trusted ? Cause.RETIRED : Cause.DISCARDED, Optional.empty());
    fleet.later(() -> fleet.listener.workerEnded(end));
    fleet.remove(this);
  }

  private final class Observer implements Worker.Observer {
    @Override
    public void onReady(WorkerConnection link) {
      fleet.change(() -> ready(link));
    }

    @Override
    public void onStartFailed(Diagnosis diagnosis) {
      Diagnosis withOutput = withOutput(diagnosis);
      fleet.change(() -> failedToStart(withOutput));
    }

    @Override
    public void onDeath(Diagnosis diagnosis) {
      Diagnosis withOutput = withOutput(diagnosis);
      fleet.change(() -> died(diagnosis, withOutput));
    }

    @Override
    public void onGone() {
      fleet.change(Member.this::gone);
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
