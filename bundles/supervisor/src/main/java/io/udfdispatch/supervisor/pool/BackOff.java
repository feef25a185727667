package io.udfdispatch.supervisor.pool;

import io.udfdispatch.api.PoolStatus;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.supervisor.worker.Diagnosis;
import io.udfdispatch.support.Timer.Timeout;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Spaces out the starts that follow a run of failures: no pause after the first, then 100 ms,
 * doubling up to 10 s. Guarded by the scheduler's lock.
 */
final class BackOff {
  private static final Duration FIRST = Duration.ofMillis(100);
  private static final Duration LONGEST = Duration.ofSeconds(10);

  /** A run of failures is forgotten when this long has passed since its last pause. */
  private static final Duration MEMORY = Duration.ofMinutes(1);

  private record Status(
      Optional<WorkerScope> scope, int failures, Duration remaining, UdfException lastFailure)
      implements PoolStatus.BackOff {}

  private final WorkerScheduler scheduler;
  private int failures;
  private long firstRetry;
  private Duration until = Duration.ZERO;
  private @Nullable Diagnosis last;
  private Timeout wakeUp = Timeout.NONE;

  BackOff(WorkerScheduler scheduler) {
    this.scheduler = scheduler;
  }

  void note(PooledWorker failed, Diagnosis diagnosis) {
    last = diagnosis;
    // Workers that fail together are one failure. Only one that was started afterwards adds to it.
    if (failures() > 0 && failed.number < firstRetry) {
      return;
    }
    failures = failures() + 1;
    firstRetry = scheduler.nextNumber();
    Duration doubled = FIRST.multipliedBy((1L << Math.min(failures, 32)) / 4);
    Duration pause = Collections.min(List.of(doubled, LONGEST));
    until = scheduler.now().plus(pause);
    wakeUp.cancel();
    wakeUp = pause.isZero() ? Timeout.NONE : scheduler.after(pause, () -> {});
  }

  void reset() {
    failures = 0;
    until = Duration.ZERO;
    wakeUp.cancel();
  }

  boolean isPausing() {
    return failures > 0 && scheduler.now().compareTo(until) < 0;
  }

  private int failures() {
    return scheduler.now().compareTo(until.plus(MEMORY)) < 0 ? failures : 0;
  }

  /** Empty unless there is a run of failures. */
  Optional<PoolStatus.BackOff> status(Optional<WorkerScope> scope, String function) {
    if (last == null || failures() == 0) {
      return Optional.empty();
    }
    Duration remaining = Collections.max(List.of(until.minus(scheduler.now()), Duration.ZERO));
    return Optional.of(new Status(scope, failures, remaining, last.about(function)));
  }
}
