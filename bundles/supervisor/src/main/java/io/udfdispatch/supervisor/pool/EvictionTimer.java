package io.udfdispatch.supervisor.pool;

import io.udfdispatch.support.Timer.Timeout;
import java.time.Duration;

/**
 * The timing of one worker's eviction: how long it is protected from a waiting claim, and how long
 * that claim then waits for it to stop. Guarded by the scheduler's lock.
 */
final class EvictionTimer {
  /** A scope that runs one session after another opens the next within this time. */
  private static final Duration SESSION_GAP = Duration.ofMillis(100);

  private final WorkerScheduler scheduler;
  private Duration protectedUntil = Duration.ZERO;
  private Timeout recheck = Timeout.NONE;
  private Timeout stopTimeout = Timeout.NONE;
  private boolean slowToStop;

  EvictionTimer(WorkerScheduler scheduler) {
    this.scheduler = scheduler;
  }

  /** The worker is ready, and took this long to start. */
  void begin(Duration startTime) {
    protectedUntil = scheduler.now().plus(startTime);
  }

  /**
   * Whether the worker was used a moment ago, and has been ready for less time than it took to
   * start. If such workers were evicted, every session would need a new worker as soon as demand
   * passed the cap.
   */
  boolean isProtected(Duration lastUsed) {
    Duration now = scheduler.now();
    return now.compareTo(protectedUntil) < 0 && now.compareTo(lastUsed.plus(SESSION_GAP)) < 0;
  }

  /**
   * Has the scheduler look at its queue again when the worker's scope should have opened its next
   * session.
   */
  void recheckLater(Duration lastUsed) {
    recheck.cancel();
    recheck = scheduler.after(lastUsed.plus(SESSION_GAP).minus(scheduler.now()), () -> {});
  }

  /** The worker has been asked to stop, and gets SIGTERM after the given time. */
  void onStopRequested(Duration shutdown) {
    if (stopTimeout.equals(Timeout.NONE)) {
      // By then it has had SIGTERM, and may take its whole grace time. So the claim evicts another.
      stopTimeout = scheduler.after(shutdown.multipliedBy(2), () -> slowToStop = true);
    }
  }

  boolean isSlowToStop() {
    return slowToStop;
  }

  /** The worker is gone. */
  void end() {
    stopTimeout.cancel();
    recheck.cancel();
  }
}
