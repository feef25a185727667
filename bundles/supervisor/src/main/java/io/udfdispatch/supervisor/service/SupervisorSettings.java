package io.udfdispatch.supervisor.service;

import io.udfdispatch.settings.Settings;
import io.udfdispatch.supervisor.environment.EnvironmentLimits;
import io.udfdispatch.supervisor.pool.Policy;
import io.udfdispatch.supervisor.pool.PoolSetting;
import io.udfdispatch.supervisor.process.LaunchOptions;
import io.udfdispatch.supervisor.worker.WorkerLimits;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The supervisor's settings, checked and typed. */
record SupervisorSettings(EnvironmentLimits environments, Policy policy) {
  /** What ending a process takes at most, beyond the time-outs that are configured. */
  private static final Duration MARGIN = Duration.ofSeconds(30);

  static SupervisorSettings of(SupervisorConfiguration given) {
    LaunchOptions launchOptions =
        new LaunchOptions(given.inheritEnvironment(), List.of(given.passedVariables()), 0);
    return new SupervisorSettings(
        new EnvironmentLimits(
            Duration.ofMillis(given.environmentCommandTimeoutMillis()),
            Duration.ofMillis(given.installationRetryMillis()),
            launchOptions),
        new Policy(
            poolSettings(given), given.maxWaitingSessions(), workerLimits(given), launchOptions));
  }

  private static Map<PoolSetting, Long> poolSettings(SupervisorConfiguration given) {
    Map<PoolSetting, Long> values = new EnumMap<>(PoolSetting.class);
    for (PoolSetting setting : PoolSetting.values()) {
      long value =
          switch (setting) {
            case MAX_WORKERS -> given.maxWorkers();
            case MAX_WORKERS_PER_SCOPE -> given.maxWorkersPerScope();
            case MAX_SESSIONS_PER_WORKER -> given.maxSessionsPerWorker();
            case MAX_WAIT -> given.maxWorkerWaitMillis();
            case MAX_AGE -> given.maxWorkerAgeMillis();
            case MAX_USES -> given.maxWorkerUses();
            case MAX_BYTES -> given.maxWorkerBytes();
            case RETIRE_ABOVE_BYTES -> given.retireAboveBytes();
            case IDLE_TIME -> given.workerIdleMillis();
            case SPARES -> given.spareWorkers();
            case NUMERIC_THREADS -> given.numericThreads();
          };
      values.put(setting, value);
    }
    return values;
  }

  private static WorkerLimits workerLimits(SupervisorConfiguration given) {
    return new WorkerLimits(
        Duration.ofMillis(given.workerStartTimeoutMillis()),
        Duration.ofMillis(given.shutdownTimeoutMillis()),
        Duration.ofMillis(given.terminationGraceMillis()),
        Duration.ofMillis(given.maxSpecificationTimeoutMillis()),
        Duration.ofMillis(given.heartbeatIntervalMillis()),
        Duration.ofMillis(given.hungAfterMillis()),
        candidates(given.socketDirectory()));
  }

  List<String> socketFolders() {
    return policy.limits().socketFolders();
  }

  /** The longest that workers take to end, once they have been told to. */
  Duration workersEndLimit() {
    WorkerLimits limits = policy.limits();
    return limits.shutdown().plus(limits.cap()).plus(limits.grace()).plus(MARGIN);
  }

  Duration cleanUpLimit() {
    return environments.commandTimeout().plus(MARGIN);
  }

  /** The longest that a dispatcher takes to close. */
  Duration closeLimit() {
    return workersEndLimit().plus(cleanUpLimit()).plus(MARGIN);
  }

  private static List<String> candidates(String configured) {
    if (!configured.isEmpty()) {
      Settings.path("socketDirectory", configured);
      return List.of(configured);
    }
    return Stream.of(System.getProperty("java.io.tmpdir"), System.getenv("TMPDIR"), "/tmp")
        .filter(folder -> folder != null && !folder.isEmpty())
        .distinct()
        .toList();
  }
}
