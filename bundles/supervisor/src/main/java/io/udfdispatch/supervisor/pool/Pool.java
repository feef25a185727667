package io.udfdispatch.supervisor.pool;

import io.udfdispatch.api.PoolStatus;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.spi.WorkerStream.Ending;
import io.udfdispatch.supervisor.environment.Environments;
import io.udfdispatch.supervisor.worker.Diagnosis;
import io.udfdispatch.supervisor.worker.Worker;
import io.udfdispatch.support.Causes;
import io.udfdispatch.support.Timer.Timeout;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One dispatcher's part of the {@link Fleet}. The public methods are thread-safe, and return at
 * once. The others are guarded by the fleet's lock.
 *
 * <p>Failed starts say that the specification is broken, so during their back-off a claim is
 * refused at once. Deaths may be one function's fault, so they only delay the scope that has them.
 */
public final class Pool {
  private static final String ANY_FUNCTION = "a function";

  /** A start keeps a processor busy, which the session that took the last spare needs first. */
  private static final Duration SPARES_PAUSE = Duration.ofMillis(50);

  private record Status(List<PoolStatus.Worker> workers, List<PoolStatus.BackOff> backOffs)
      implements PoolStatus {}

  final WorkerSpecification specification;
  private final Fleet fleet;
  private final Tuning tuning;
  private final Worker.Kit kit;
  private final Environments.Use environment;
  private final BackOff starts;

  /** By scope, and empty for the spares. */
  private final Map<Optional<WorkerScope>, BackOff> deaths = new LinkedHashMap<>();

  /** An installation may take minutes, so these claims hold no room and have no time-out yet. */
  private final Set<Claim> awaitingEnvironment = new HashSet<>();

  private final CompletableFuture<@Nullable Void> emptied = new CompletableFuture<>();
  private Timeout sparesPause = Timeout.NONE;
  private int installationsSeen;
  private boolean closed;

  public Pool(
      Fleet fleet,
      WorkerSpecification specification,
      Tuning tuning,
      Worker.Kit kit,
      Environments.Use environment) {
    this.fleet = fleet;
    this.specification = specification;
    this.tuning = tuning;
    this.kit = kit;
    this.environment = environment;
    starts = new BackOff(fleet);
  }

  /** Finds the claim a worker. It must be {@linkplain #release released}, whatever comes of it. */
  public void request(Claim claim) {
    fleet.change(
        () -> {
          if (closed) {
            fleet.refuse(claim, Refusals.closed());
            return;
          }
          CompletableFuture<?> prepared = environment.prepare();
          if (prepared.isDone() && !prepared.isCompletedExceptionally()) {
            enqueue(claim);
          } else {
            awaitingEnvironment.add(claim);
            fleet.later(() -> await(prepared, claim));
          }
        });
  }

  private void await(CompletableFuture<?> prepared, Claim claim) {
    var unused =
        prepared.whenComplete((result, thrown) -> fleet.change(() -> onPrepared(claim, thrown)));
  }

  private void onPrepared(Claim claim, @Nullable Throwable thrown) {
    if (!awaitingEnvironment.remove(claim)) {
      return;
    }
    if (thrown == null) {
      enqueue(claim);
      return;
    }
    Throwable cause = Causes.ofFuture(thrown);
    fleet.refuse(
        claim,
        cause instanceof UdfException failure
            ? failure
            : UdfException.builder(
                    Kind.ENVIRONMENT, "The environment could not be prepared: " + cause)
                .cause(cause)
                .build());
  }

  private void enqueue(Claim claim) {
    int installed = environment.installations();
    if (installed != installationsSeen) {
      // Whatever kept workers from starting may have been mended.
      installationsSeen = installed;
      starts.reset();
    }
    fleet.enlist(this);
    fleet.enqueue(claim);
  }

  /** Ends the claim's wait, or its use of a worker. One that sent nothing has ended cleanly. */
  public void release(Claim claim, Ending ending) {
    fleet.change(
        () -> {
          awaitingEnvironment.remove(claim);
          fleet.dequeue(claim);
          Member member = claim.member;
          if (member != null) {
            if (member.isReady() && ending == Ending.CLEAN) {
              forgetDeaths(member.scope());
            }
            member.dismiss(claim, ending);
          }
        });
  }

  /** The claim's worker has asked to get no more sessions. It stops once it has none. */
  public void retireWorkerOf(Claim claim, String reason) {
    fleet.change(
        () -> {
          Member member = claim.member;
          if (member != null) {
            member.retireAtItsRequest(claim, reason);
          }
        });
  }

  /** Stops the scope's workers, each as soon as it has no session. */
  public void release(WorkerScope scope) {
    fleet.change(
        () -> {
          forgetDeaths(Optional.of(scope));
          fleet.members(this).stream()
              .filter(member -> member.scope().equals(Optional.of(scope)))
              .forEach(member -> member.retire("its scope was released"));
        });
  }

  /** Refuses every claim, and stops all workers at once. Completes when they are gone. */
  public CompletableFuture<?> close() {
    fleet.change(
        () -> {
          closed = true;
          fleet.discharge(this);
          awaitingEnvironment.forEach(claim -> fleet.refuse(claim, Refusals.closed()));
          awaitingEnvironment.clear();
          fleet.waiting(this).forEach(claim -> fleet.refuse(claim, Refusals.closed()));
          fleet.members(this).forEach(member -> member.seize(function -> Refusals.closed()));
          starts.reset();
          sparesPause.cancel();
          List.copyOf(deaths.keySet()).forEach(this::forgetDeaths);
          completeIfClosed();
        });
    return emptied;
  }

  public PoolStatus status() {
    return fleet.read(this::readBooks).get();
  }

  private Supplier<PoolStatus> readBooks() {
    List<PoolStatus.BackOff> backOffs = new ArrayList<>();
    starts.status(Optional.empty(), ANY_FUNCTION).ifPresent(backOffs::add);
    deaths.keySet().forEach(scope -> deaths(scope).ifPresent(backOffs::add));
    List<Supplier<PoolStatus.Worker>> workers =
        fleet.members(this).stream().map(Member::status).toList();
    return () -> new Status(workers.stream().map(Supplier::get).toList(), List.copyOf(backOffs));
  }

  PoolRules rules() {
    return new PoolRules(fleet.policy(), specification, tuning);
  }

  Worker newWorker() {
    return new Worker(kit, rules().terms());
  }

  void completeIfClosed() {
    if (closed && fleet.members(this).isEmpty()) {
      fleet.later(() -> emptied.complete(null));
    }
  }

  void started() {
    starts.reset();
  }

  void failedToStart(Member member, Diagnosis diagnosis) {
    starts.note(member, diagnosis);
    environment.doubt();
  }

  boolean mayStartSpares() {
    return sparesPause.equals(Timeout.NONE)
        && environment.isSound()
        && !starts.isPausing()
        && !isPausing(Optional.empty());
  }

  /** Later ones do not lengthen the pause, so a rush of scopes cannot keep spares from starting. */
  void spareTaken() {
    if (sparesPause.equals(Timeout.NONE)) {
      sparesPause = fleet.after(SPARES_PAUSE, () -> sparesPause = Timeout.NONE);
    }
  }

  /** Returns whether it did. */
  boolean refuseIfStartsFail(Claim claim) {
    if (!starts.isPausing()) {
      return false;
    }
    PoolStatus.BackOff backOff = starts.status(Optional.empty(), claim.function).orElseThrow();
    fleet.refuse(claim, Refusals.startsFail(backOff));
    return true;
  }

  void died(Member member, Diagnosis diagnosis) {
    // A released scope's last worker may die after the release, which would keep its entry for
    // good.
    deaths.keySet().removeIf(scope -> deaths(scope).isEmpty());
    deaths.computeIfAbsent(member.scope(), scope -> new BackOff(fleet)).note(member, diagnosis);
  }

  /** Whether the scope's next worker, or the next spare, must wait because of deaths. */
  boolean isPausing(Optional<WorkerScope> scope) {
    BackOff backOff = deaths.get(scope);
    return backOff != null && backOff.isPausing();
  }

  Optional<PoolStatus.BackOff> deaths(Optional<WorkerScope> scope) {
    return Optional.ofNullable(deaths.get(scope))
        .flatMap(backOff -> backOff.status(scope, ANY_FUNCTION));
  }

  private void forgetDeaths(Optional<WorkerScope> scope) {
    BackOff backOff = deaths.remove(scope);
    if (backOff != null) {
      backOff.reset();
    }
  }
}
