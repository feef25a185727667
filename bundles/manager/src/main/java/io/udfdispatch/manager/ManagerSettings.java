package io.udfdispatch.manager;

import static io.udfdispatch.settings.Settings.atLeast;
import static io.udfdispatch.settings.Settings.atMost;

import io.udfdispatch.manager.session.SessionLimits;
import java.time.Duration;
import java.util.Optional;

/** The manager's settings, checked and typed. */
record ManagerSettings(
    Duration idleTime, int maxUnusedDispatchers, Duration drainTime, SessionLimits sessionLimits) {
  /** For a drained bundle to stop, and for its successor to start. */
  private static final Duration RESTART = Duration.ofSeconds(10);

  /**
   * Checks a configuration.
   *
   * @throws IllegalArgumentException naming the setting that is out of range
   */
  static ManagerSettings of(ManagerConfiguration given) {
    long progressMillis = atLeast(0, "progressTimeoutMillis", given.progressTimeoutMillis());
    long cancelMillis = atLeast(1, "cancelTimeoutMillis", given.cancelTimeoutMillis());
    atMost(SessionLimits.LONGEST_CANCEL.toMillis(), "cancelTimeoutMillis", cancelMillis);
    return new ManagerSettings(
        Duration.ofMillis(atLeast(0, "idleTimeMillis", given.idleTimeMillis())),
        atLeast(0, "maxUnusedDispatchers", given.maxUnusedDispatchers()),
        Duration.ofMillis(atLeast(0, "drainTimeMillis", given.drainTimeMillis())),
        new SessionLimits(
            atLeast(1, "maxMessageBytes", given.maxMessageBytes()),
            atLeast(1, "maxInFlightBytes", given.maxInFlightBytes()),
            atLeast(1, "maxPayloadBytes", given.maxPayloadBytes()),
            atLeast(1, "payloadChunkBytes", given.payloadChunkBytes()),
            Duration.ofMillis(cancelMillis),
            Optional.of(Duration.ofMillis(progressMillis)).filter(limit -> !limit.isZero()),
            Duration.ofMillis(atLeast(0, "minLoadTimeoutMillis", given.minLoadTimeoutMillis()))));
  }

  /** How long a removed factory is expected back, and an open waits for it. */
  Duration returnTime() {
    return drainTime.plus(RESTART);
  }

  /** How long a replaced dispatcher keeps what its successor can use. */
  Duration handOverTime() {
    return idleTime.compareTo(returnTime()) > 0 ? idleTime : returnTime();
  }
}
