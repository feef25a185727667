package io.udfdispatch.console.activity;

import io.udfdispatch.api.ActivityListener;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.support.Timer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * The failures in a row of each specification, and of each of its scopes. Thread-safe.
 *
 * <p>A function can crash its worker, and that says nothing about other scopes' workers. So such
 * failures go to the scope's run, and each scope adds only one to the specification's.
 *
 * <p>A supervised worker's end is one failure, however many sessions heard of it or were turned
 * away afterwards. Where no supervisor speaks for the workers, their sessions' reports count.
 */
public final class FailureRuns implements ActivityListener {
  static final int LIMIT = 256;

  /** A run that makes the health bad. */
  public record Run(WorkerSpecification specification, long failures, String latest) {}

  /** A run that is as long, but is one scope's own problem. */
  public record ScopeRun(WorkerScope scope, Run run) {}

  private static final class Counts {
    boolean supervised;
    Streak streak = Streak.NONE;
    ScopeRuns scopes = new ScopeRuns();
  }

  private final Timer timer;
  private final Supplier<HealthRule> rule;
  private final Map<WorkerSpecification, Counts> countsBySpecification =
      new LinkedHashMap<>(16, 0.75f, true);

  public FailureRuns(Timer timer, Supplier<HealthRule> rule) {
    this.timer = timer;
    this.rule = rule;
  }

  @Override
  public synchronized void sessionEnded(SessionEnd session) {
    WorkerSpecification specification = session.specification();
    UdfException failure = session.failure().orElse(null);
    if (failure == null) {
      served(session);
      return;
    }
    Optional<WorkerScope> scope = Optional.of(session.scope());
    switch (failure.kind()) {
      case FUNCTION -> served(session);
      case ENVIRONMENT, DISPATCHER -> count(specification, Optional.empty(), failure);
      // A worker that the host starts is one scope's. One that it only connects to is everyone's.
      case WORKER, TRANSPORT, PROTOCOL ->
          count(specification, specification.runner().flatMap(unused -> scope), failure);
      case WORKER_START -> countUnlessSupervised(specification, Optional.empty(), failure);
      case WORKER_DIED -> countUnlessSupervised(specification, scope, failure);
      default -> {
        // The caller's doing, or a limit's. It says nothing of the workers, either way.
      }
    }
  }

  @Override
  public synchronized void workerStarted(WorkerSpecification specification, Duration startTime) {
    markSupervised(specification);
  }

  @Override
  public synchronized void workerEnded(WorkerEnd worker) {
    worker
        .failure()
        .ifPresent(
            failure -> {
              markSupervised(worker.specification());
              boolean wasReady = worker.cause() != Cause.FAILED_TO_START;
              count(worker.specification(), worker.scope().filter(unused -> wasReady), failure);
            });
  }

  /** The specifications' runs that are long enough and recent enough. */
  public synchronized List<Run> bad() {
    return countsBySpecification.entrySet().stream()
        .flatMap(each -> ifBad(each.getKey(), each.getValue().streak).stream())
        .toList();
  }

  /** The scopes' runs that are long enough and recent enough. */
  public synchronized List<ScopeRun> scopesInTrouble() {
    List<ScopeRun> found = new ArrayList<>();
    for (var counts : countsBySpecification.entrySet()) {
      for (var scope : counts.getValue().scopes.all().entrySet()) {
        ifBad(counts.getKey(), scope.getValue())
            .ifPresent(run -> found.add(new ScopeRun(scope.getKey(), run)));
      }
    }
    return found;
  }

  private Optional<Run> ifBad(WorkerSpecification specification, Streak streak) {
    HealthRule now = rule.get();
    return streak.recentFailures(timer.now(), now) >= now.failures()
        ? Optional.of(new Run(specification, streak.failures(), streak.latest()))
        : Optional.empty();
  }

  private void served(SessionEnd session) {
    Counts counts = countsBySpecification.get(session.specification());
    if (counts != null) {
      counts.streak = Streak.NONE;
      counts.scopes.served(session.scope());
    }
  }

  /** What sessions have reported until now, the supervisor reports again. */
  private void markSupervised(WorkerSpecification specification) {
    Counts counts = countsOf(specification);
    if (!counts.supervised) {
      counts.supervised = true;
      counts.streak = Streak.NONE;
      counts.scopes = new ScopeRuns();
    }
  }

  private void countUnlessSupervised(
      WorkerSpecification specification, Optional<WorkerScope> cause, UdfException failure) {
    if (!countsOf(specification).supervised) {
      count(specification, cause, failure);
    }
  }

  /** {@code cause} is the scope whose function may have caused the failure. */
  private void count(
      WorkerSpecification specification, Optional<WorkerScope> cause, UdfException failure) {
    Counts counts = countsOf(specification);
    String summary = Failure.summary(specification, failure);
    boolean isNew = cause.isEmpty() || counts.scopes.add(cause.get(), timer.now(), summary);
    counts.streak = counts.streak.plus(isNew ? 1 : 0, timer.now(), summary);
  }

  /** The healthiest makes room, so a crowd of other specifications cannot hide a broken one. */
  private Counts countsOf(WorkerSpecification specification) {
    if (countsBySpecification.size() >= LIMIT
        && !countsBySpecification.containsKey(specification)) {
      HealthRule now = rule.get();
      countsBySpecification.remove(
          Collections.min(
                  countsBySpecification.entrySet(),
                  Comparator.comparingLong(
                      each -> each.getValue().streak.recentFailures(timer.now(), now)))
              .getKey());
    }
    return countsBySpecification.computeIfAbsent(specification, unused -> new Counts());
  }
}
