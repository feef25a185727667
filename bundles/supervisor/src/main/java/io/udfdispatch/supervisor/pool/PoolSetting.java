package io.udfdispatch.supervisor.pool;

/**
 * A setting of the host's that a specification can tune, with the property {@code pool.NAME}. One
 * whose name starts with {@code max} is the operator's cap, and can only be lowered.
 */
public enum PoolSetting {
  MAX_WORKERS("maxWorkers"),
  MAX_WORKERS_PER_SCOPE("maxWorkersPerScope"),
  MAX_SESSIONS_PER_WORKER("maxSessionsPerWorker"),
  MAX_WAIT("maxWorkerWaitMillis"),
  MAX_AGE("maxWorkerAgeMillis"),
  MAX_USES("maxWorkerUses"),
  MAX_BYTES("maxWorkerBytes"),
  RETIRE_ABOVE_BYTES("retireAboveBytes"),
  IDLE_TIME("workerIdleMillis"),
  SPARES("spareWorkers"),
  NUMERIC_THREADS("numericThreads");

  private final String key;

  PoolSetting(String key) {
    this.key = key;
  }

  public String key() {
    return key;
  }

  /** What a number means for this setting: a cap of 0 is none. */
  long meaning(long value) {
    return isCap() && value == 0 ? Long.MAX_VALUE : value;
  }

  boolean isCap() {
    return key.startsWith("max");
  }
}
