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

  private static final class Tally {
    boolean supervised;
    Streak streak = Streak.NONE;
    ScopeRuns scopes = new ScopeRuns();
  }

  private final Timer timer;
  private final Supplier<HealthRule> rule;
  private final Map<WorkerSpecification, Tally> tallies = new LinkedHashMap<>(16, 0.75f, true);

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
    return tallies.entrySet().stream()
        .flatMap(each -> ifBad(each.getKey(), each.getValue().streak).stream())
        .toList();
  }

  /** The scopes' runs that are long enough and recent enough. */
  public synchronized List<ScopeRun> scopesInTrouble() {
    List<ScopeRun> found = new ArrayList<>();
    for (var tally : tallies.entrySet()) {
      for (var scope : tally.getValue().scopes.all().entrySet()) {
        ifBad(tally.getKey(), scope.getValue())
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
    Tally tally = tallies.get(session.specification());
    if (tally != null) {
      tally.streak = Streak.NONE;
      tally.scopes.served(session.scope());
    }
  }

  /** What sessions have reported until now, the supervisor reports again. */
  private void markSupervised(WorkerSpecification specification) {
    Tally tally = tally(specification);
    if (!tally.supervised) {
      tally.supervised = true;
      tally.streak = Streak.NONE;
      tally.scopes = new ScopeRuns();
    }
  }

  private void countUnlessSupervised(
      WorkerSpecification specification, Optional<WorkerScope> cause, UdfException failure) {
    if (!tally(specification).supervised) {
      count(specification, cause, failure);
    }
  }

  /** {@code cause} is the scope whose function may have caused the failure. */
  private void count(
      WorkerSpecification specification, Optional<WorkerScope> cause, UdfException failure) {
    Tally tally = tally(specification);
    String summary = Failure.summary(specification, failure);
    boolean isNew = cause.isEmpty() || tally.scopes.add(cause.get(), timer.now(), summary);
    tally.streak = tally.streak.plus(isNew ? 1 : 0, timer.now(), summary);
  }

  /** The healthiest makes room, so a crowd of other specifications cannot hide a broken one. */
  private Tally tally(WorkerSpecification specification) {
    if (tallies.size() >= LIMIT && !tallies.containsKey(specification)) {
      HealthRule now = rule.get();
      tallies.remove(
          Collections.min(
                  tallies.entrySet(),
                  Comparator.comparingLong(
                      each -> each.getValue().streak.recentFailures(timer.now(), now)))
              .getKey());
    }
    return tallies.computeIfAbsent(specification, unused -> new Tally());
  }
}
