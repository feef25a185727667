package io.udfdispatch.manager;

import static io.udfdispatch.support.Settings.atLeast;

import io.udfdispatch.manager.session.SessionLimits;
import java.time.Duration;
import java.util.Optional;

/** The manager's settings, checked and typed. */
record ManagerSettings(Duration idleTime, int maxUnusedDispatchers, SessionLimits sessionLimits) {
  /**
   * Checks a configuration.
   *
   * @throws IllegalArgumentException naming the setting that is out of range
   */
  static ManagerSettings of(ManagerConfiguration given) {
    long progressMillis = atLeast(0, "progressTimeoutMillis", given.progressTimeoutMillis());
    return new ManagerSettings(
        Duration.ofMillis(atLeast(0, "idleTimeMillis", given.idleTimeMillis())),
        atLeast(0, "maxUnusedDispatchers", given.maxUnusedDispatchers()),
        new SessionLimits(
            atLeast(1, "maxMessageBytes", given.maxMessageBytes()),
            atLeast(1, "maxInFlightBytes", given.maxInFlightBytes()),
            atLeast(1, "maxPayloadBytes", given.maxPayloadBytes()),
            atLeast(1, "payloadChunkBytes", given.payloadChunkBytes()),
            Duration.ofMillis(atLeast(1, "cancelTimeoutMillis", given.cancelTimeoutMillis())),
            Optional.of(Duration.ofMillis(progressMillis)).filter(limit -> !limit.isZero()),
            Duration.ofMillis(atLeast(0, "minLoadTimeoutMillis", given.minLoadTimeoutMillis()))));
  }
}
