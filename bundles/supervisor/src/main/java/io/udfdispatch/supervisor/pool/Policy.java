package io.udfdispatch.supervisor.pool;

import static java.util.Objects.requireNonNull;

import io.udfdispatch.supervisor.process.LaunchOptions;
import io.udfdispatch.supervisor.worker.WorkerLimits;
import java.util.Map;

/**
 * The operator's rules for all pools.
 *
 * @param values one for each setting
 * @param maxWaiting how many sessions may wait for room
 */
public record Policy(
    Map<PoolSetting, Long> values,
    int maxWaiting,
    WorkerLimits limits,
    LaunchOptions launchOptions) {

  /** {@link Long#MAX_VALUE} for a cap that is not set. */
  long get(PoolSetting setting) {
    return setting.meaning(requireNonNull(values.get(setting)));
  }
}
