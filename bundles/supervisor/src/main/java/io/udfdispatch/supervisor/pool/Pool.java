package io.udfdispatch.supervisor.pool;

import io.udfdispatch.api.PoolStatus;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.spi.WorkerStream.Ending;
import io.udfdispatch.supervisor.environment.Environment;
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
 * The workers of one dispatcher. The public methods are thread-safe, and return at once. The others
 * are guarded by the lock of the {@link WorkerScheduler}.
 *
 * <p>Failed starts suggest that the specification is broken, so during their back-off a claim is
 * refused at once. Deaths may be one function's fault, so they only delay the scope in which they
 * happen.
 */
public final class Pool {
  private static final String ANY_FUNCTION = "a function";

  /**
   * How long to wait before replacing a spare. A start keeps a processor busy, which the session
   * that took the spare needs first.
   */
  private static final Duration SPARES_PAUSE = Duration.ofMillis(50);

  private record Status(List<PoolStatus.Worker> workers, List<PoolStatus.BackOff> backOffs)
      implements PoolStatus {}

  final WorkerSpecification specification;
  private final WorkerScheduler scheduler;
  private final Tuning tuning;
  private final Worker.Context context;
  private final Environment environment;
  private final BackOff starts;

  /** The key is the scope, or empty for the spares. */
  private final Map<Optional<WorkerScope>, BackOff> deaths = new LinkedHashMap<>();

  /**
   * An installation may take minutes, so these claims do not count towards a cap, and have no
   * time-out yet.
   */
  private final Set<Claim> awaitingEnvironment = new HashSet<>();

  private final CompletableFuture<@Nullable Void> emptied = new CompletableFuture<>();
  private Timeout sparesPause = Timeout.NONE;
  private int installationsSeen;
  private boolean closed;

  public Pool(
      WorkerScheduler scheduler,
      WorkerSpecification specification,
      Tuning tuning,
      Worker.Context context,
      Environment environment) {
    this.scheduler = scheduler;
    this.specification = specification;
    this.tuning = tuning;
    this.context = context;
    this.environment = environment;
    starts = new BackOff(scheduler);
  }

  /** Finds the claim a worker. It must be {@linkplain #release released}, whatever comes of it. */
  public void request(Claim claim) {
    scheduler.change(
        () -> {
          if (closed) {
            scheduler.refuse(claim, Refusals.closed());
            return;
          }
          CompletableFuture<?> prepared = environment.prepare();
          if (prepared.isDone() && !prepared.isCompletedExceptionally()) {
            enqueue(claim);
          } else {
            awaitingEnvironment.add(claim);
            scheduler.later(() -> await(prepared, claim));
          }
        });
  }

  private void await(CompletableFuture<?> prepared, Claim claim) {
    var unused =
        prepared.whenComplete(
            (result, thrown) -> scheduler.change(() -> onPrepared(claim, thrown)));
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
    scheduler.refuse(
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
      // The new installation may have fixed whatever kept workers from starting.
      installationsSeen = installed;
      starts.reset();
    }
    scheduler.addPool(this);
    scheduler.enqueue(claim);
  }

  /**
   * Ends the claim's wait, or its use of a worker. Pass {@code CLEAN} if the worker was sent
   * nothing.
   */
  public void release(Claim claim, Ending ending) {
    scheduler.change(
        () -> {
          awaitingEnvironment.remove(claim);
          scheduler.dequeue(claim);
          PooledWorker worker = claim.worker;
          if (worker != null) {
            if (worker.isReady() && ending == Ending.CLEAN) {
              forgetDeaths(worker.scope());
            }
            worker.release(claim, ending);
          }
        });
  }

  /** The claim's worker has asked to get no more sessions. It stops once it has none. */
  public void retireWorkerOf(Claim claim, String reason) {
    scheduler.change(
        () -> {
          PooledWorker worker = claim.worker;
          if (worker != null) {
            worker.retireAtItsRequest(claim, reason);
          }
        });
  }

  /** Stops the scope's workers, each as soon as it has no session. */
  public void release(WorkerScope scope) {
    scheduler.change(
        () -> {
          forgetDeaths(Optional.of(scope));
          scheduler.workers(this).stream()
              .filter(worker -> worker.scope().equals(Optional.of(scope)))
              .forEach(worker -> worker.retire("its scope was released"));
        });
  }

  /** Refuses every claim, and stops all workers at once. Completes when they are gone. */
  public CompletableFuture<?> close() {
    scheduler.change(
        () -> {
          closed = true;
          scheduler.removePool(this);
          awaitingEnvironment.forEach(claim -> scheduler.refuse(claim, Refusals.closed()));
          awaitingEnvironment.clear();
          scheduler.waiting(this).forEach(claim -> scheduler.refuse(claim, Refusals.closed()));
          scheduler.workers(this).forEach(worker -> worker.abort(function -> Refusals.closed()));
          starts.reset();
          sparesPause.cancel();
          List.copyOf(deaths.keySet()).forEach(this::forgetDeaths);
          completeIfClosed();
        });
    return emptied;
  }

  public PoolStatus status() {
    return scheduler.read(this::readStatus).get();
  }

  private Supplier<PoolStatus> readStatus() {
    List<PoolStatus.BackOff> backOffs = new ArrayList<>();
    starts.status(Optional.empty(), ANY_FUNCTION).ifPresent(backOffs::add);
    deaths.keySet().forEach(scope -> deaths(scope).ifPresent(backOffs::add));
    List<Supplier<PoolStatus.Worker>> workers =
        scheduler.workers(this).stream().map(PooledWorker::status).toList();
    return () -> new Status(workers.stream().map(Supplier::get).toList(), List.copyOf(backOffs));
  }

  PoolRules rules() {
    return new PoolRules(scheduler.policy(), specification, tuning);
  }

  Worker newWorker() {
    return new Worker(context, rules().workerOptions());
  }

  void completeIfClosed() {
    if (closed && scheduler.workers(this).isEmpty()) {
      scheduler.later(() -> emptied.complete(null));
    }
  }

  void started() {
    starts.reset();
  }

  void failedToStart(PooledWorker worker, Diagnosis diagnosis) {
    starts.note(worker, diagnosis);
    // The environment may have been deleted.
    environment.verifyAgain();
  }

  boolean mayStartSpares() {
    return sparesPause.equals(Timeout.NONE)
        && environment.isPrepared()
        && !starts.isPausing()
        && !isPausing(Optional.empty());
  }

  /**
   * Starts the pause. Further calls do not lengthen it, so a stream of new scopes cannot keep
   * spares from starting.
   */
  void spareTaken() {
    if (sparesPause.equals(Timeout.NONE)) {
      sparesPause = scheduler.after(SPARES_PAUSE, () -> sparesPause = Timeout.NONE);
    }
  }

  /** Returns whether the claim was refused. */
  boolean refuseIfStartsFail(Claim claim) {
    if (!starts.isPausing()) {
      return false;
    }
    PoolStatus.BackOff backOff = starts.status(Optional.empty(), claim.function).orElseThrow();
    scheduler.refuse(claim, Refusals.startsFail(backOff));
    return true;
  }

  void died(PooledWorker worker, Diagnosis diagnosis) {
    // Drop expired entries. A worker may die after its scope's release, and nothing else would
    // remove that entry.
    deaths.keySet().removeIf(scope -> deaths(scope).isEmpty());
    deaths.computeIfAbsent(worker.scope(), scope -> new BackOff(scheduler)).note(worker, diagnosis);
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
