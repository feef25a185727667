package io.udfdispatch.supervisor.pool;

/**
 * A setting of the host's that a specification can tune, with the property {@code pool.NAME}. One
 * whose name starts with {@code max} is the operator's cap, and can only be lowered.
 */
public enum PoolSetting {
  MAX_WORKERS("maxWorkers", 1),
  MAX_WORKERS_PER_SCOPE("maxWorkersPerScope", 0),
  MAX_SESSIONS_PER_WORKER("maxSessionsPerWorker", 1),
  MAX_WAIT("maxWorkerWaitMillis", 1),
  MAX_AGE("maxWorkerAgeMillis", 0),
  MAX_USES("maxWorkerUses", 0),
  MAX_BYTES("maxWorkerBytes", 0),
  RETIRE_ABOVE_BYTES("retireAboveBytes", 0),
  IDLE_TIME("workerIdleMillis", 0),
  SPARES("spareWorkers", 0),
  NUMERIC_THREADS("numericThreads", 0);

  private final String key;
  private final long least;

  PoolSetting(String key, long least) {
    this.key = key;
    this.least = least;
  }

  public String key() {
    return key;
  }

  public long least() {
    return least;
  }

  /** What a number means for this setting: a cap of 0 is none. */
  long meaning(long value) {
    return isCap() && value == 0 ? Long.MAX_VALUE : value;
  }

  boolean isCap() {
    return key.startsWith("max");
  }
}
