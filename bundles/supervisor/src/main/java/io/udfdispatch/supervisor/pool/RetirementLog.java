package io.udfdispatch.supervisor.pool;

import io.udfdispatch.support.text.Text;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Logs why workers ask to be retired. A function may cause that in every session, so each reason is
 * a warning only once a minute, and otherwise goes to the debug log. Guarded by the fleet's lock.
 */
final class RetirementLog {
  private static final Logger LOG = LoggerFactory.getLogger(RetirementLog.class);
  private static final Duration PERIOD = Duration.ofMinutes(1);
  private static final int WARNINGS_PER_PERIOD = 5;
  private static final int LONGEST_TEXT = 500;

  private final Fleet fleet;
  private final Set<String> warnedOf = new HashSet<>();
  private Duration periodEnd = Duration.ZERO;

  RetirementLog(Fleet fleet) {
    this.fleet = fleet;
  }

  void add(String worker, Claim claim, String reason) {
    Duration now = fleet.now();
    if (now.compareTo(periodEnd) >= 0) {
      periodEnd = now.plus(PERIOD);
      warnedOf.clear();
    }
    String shown = Text.start(reason, LONGEST_TEXT);
    String line =
        "[%s %s] The worker asked to be replaced after running %s: %s"
            .formatted(
                worker,
                Text.start(claim.scope.toString(), LONGEST_TEXT),
                Text.start(claim.function, LONGEST_TEXT),
                shown);
    if (warnedOf.size() < WARNINGS_PER_PERIOD && warnedOf.add(shown)) {
      fleet.later(() -> LOG.warn("{}", line));
    } else {
      fleet.later(() -> LOG.debug("{}", line));
    }
  }
}
