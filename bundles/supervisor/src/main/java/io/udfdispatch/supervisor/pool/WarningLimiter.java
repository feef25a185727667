package io.udfdispatch.supervisor.pool;

import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Limits a warning that every session may cause. Each subject is logged as a warning at most once a
 * minute, and otherwise at debug level. Guarded by the scheduler's lock.
 */
final class WarningLimiter {
  private static final Logger LOG = LoggerFactory.getLogger(WorkerScheduler.class);
  private static final Duration PERIOD = Duration.ofMinutes(1);
  private static final int SUBJECTS_PER_PERIOD = 5;

  private final WorkerScheduler scheduler;
  private final Set<String> subjects = new HashSet<>();
  private Duration periodEnd = Duration.ZERO;

  WarningLimiter(WorkerScheduler scheduler) {
    this.scheduler = scheduler;
  }

  void add(String subject, String line) {
    Duration now = scheduler.now();
    if (now.compareTo(periodEnd) >= 0) {
      periodEnd = now.plus(PERIOD);
      subjects.clear();
    }
    if (subjects.size() < SUBJECTS_PER_PERIOD && subjects.add(subject)) {
      scheduler.later(() -> LOG.warn("{}", line));
    } else {
      scheduler.later(() -> LOG.debug("{}", line));
    }
  }
}
