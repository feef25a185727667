package io.udfdispatch.manager;

import io.udfdispatch.manager.session.SessionLimits;
import java.time.Duration;
import java.util.Optional;

/** The manager's settings, typed. */
record ManagerSettings(
    Duration idleTime, int maxUnusedDispatchers, Duration drainTime, SessionLimits sessionLimits) {
  /** For a drained bundle to stop, and for its successor to start. */
  private static final Duration RESTART = Duration.ofSeconds(10);

  static ManagerSettings of(ManagerConfiguration given) {
    return new ManagerSettings(
        Duration.ofMillis(given.idleTimeMillis()),
        given.maxUnusedDispatchers(),
        Duration.ofMillis(given.drainTimeMillis()),
        new SessionLimits(
            given.maxMessageBytes(),
            given.maxInFlightBytes(),
            given.maxPayloadBytes(),
            given.payloadChunkBytes(),
            Duration.ofMillis(given.cancelTimeoutMillis()),
            Optional.of(Duration.ofMillis(given.progressTimeoutMillis()))
                .filter(limit -> !limit.isZero()),
            Duration.ofMillis(given.minLoadTimeoutMillis())));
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
