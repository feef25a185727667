package io.udfdispatch.supervisor.service;

import io.udfdispatch.supervisor.worker.WorkerLimits;
import io.udfdispatch.support.Settings;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The supervisor's settings, checked and typed. */
record SupervisorSettings(Duration environmentCommandTimeout, WorkerLimits workerLimits) {
  /** What ending a process takes at most, beyond the time-outs that are configured. */
  private static final Duration MARGIN = Duration.ofSeconds(30);

  /**
   * Checks a configuration.
   *
   * @throws IllegalArgumentException naming the setting that is out of range
   */
  static SupervisorSettings of(SupervisorConfiguration given) {
    return new SupervisorSettings(
        millis("environmentCommandTimeoutMillis", given.environmentCommandTimeoutMillis()),
        new WorkerLimits(
            millis("workerStartTimeoutMillis", given.workerStartTimeoutMillis()),
            millis("shutdownTimeoutMillis", given.shutdownTimeoutMillis()),
            millis("terminationGraceMillis", given.terminationGraceMillis()),
            millis("maxSpecificationTimeoutMillis", given.maxSpecificationTimeoutMillis()),
            millis("heartbeatIntervalMillis", given.heartbeatIntervalMillis()),
            millis("hungAfterMillis", given.hungAfterMillis()),
            socketFolders(given.socketDirectory())));
  }

  /** The longest that workers take to end, once they have been told to. */
  Duration workersEndLimit() {
    return workerLimits.shutdown().plus(workerLimits.cap()).plus(workerLimits.grace()).plus(MARGIN);
  }

  Duration cleanUpLimit() {
    return environmentCommandTimeout.plus(MARGIN);
  }

  /** The longest that a dispatcher takes to close. */
  Duration closeLimit() {
    return workersEndLimit().plus(cleanUpLimit()).plus(MARGIN);
  }

  private static Duration millis(String setting, long value) {
    return Duration.ofMillis(Settings.atLeast(1, setting, value));
  }

  private static List<String> socketFolders(@Nullable String configured) {
    if (configured != null && !configured.isEmpty()) {
      return List.of(configured);
    }
    return Stream.of(System.getProperty("java.io.tmpdir"), System.getenv("TMPDIR"), "/tmp")
        .filter(folder -> folder != null && !folder.isEmpty())
        .distinct()
        .toList();
  }
}
