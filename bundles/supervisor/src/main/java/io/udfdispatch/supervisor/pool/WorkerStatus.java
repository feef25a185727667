package io.udfdispatch.supervisor.pool;

import io.udfdispatch.api.PoolStatus;
import io.udfdispatch.api.PoolStatus.State;
import io.udfdispatch.api.WorkerScope;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/** A worker at one moment. */
record WorkerStatus(
    String id,
    OptionalLong pid,
    Optional<WorkerScope> scope,
    State state,
    int sessions,
    long uses,
    Duration age,
    long residentBytes,
    Map<String, String> metrics,
    String lastOutput)
    implements PoolStatus.Worker {}
