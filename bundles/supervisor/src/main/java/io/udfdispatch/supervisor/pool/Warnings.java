package io.udfdispatch.supervisor.pool;

import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Logs a kind of warning that every session may cause. Each subject is a warning only once a
 * minute, and otherwise goes to the debug log. Guarded by the fleet's lock.
 */
final class Warnings {
  private static final Logger LOG = LoggerFactory.getLogger(Fleet.class);
  private static final Duration PERIOD = Duration.ofMinutes(1);
  private static final int SUBJECTS_PER_PERIOD = 5;

  private final Fleet fleet;
  private final Set<String> subjects = new HashSet<>();
  private Duration periodEnd = Duration.ZERO;

  Warnings(Fleet fleet) {
    this.fleet = fleet;
  }

  void add(String subject, String line) {
    Duration now = fleet.now();
    if (now.compareTo(periodEnd) >= 0) {
      periodEnd = now.plus(PERIOD);
      subjects.clear();
    }
    if (subjects.size() < SUBJECTS_PER_PERIOD && subjects.add(subject)) {
      fleet.later(() -> LOG.warn("{}", line));
    } else {
      fleet.later(() -> LOG.debug("{}", line));
    }
  }
}
