package io.udfdispatch.manager;

import io.udfdispatch.api.DispatcherInfo;
import io.udfdispatch.api.FactoryInfo;
import io.udfdispatch.api.PoolStatus;
import io.udfdispatch.api.Snapshot;
import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.api.WorkerSpecification;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The manager's state at one moment. */
record ManagerSnapshot(
    List<FactoryInfo> factories,
    List<Snapshot.Dispatcher> dispatchers,
    List<Snapshot.Session> sessions,
    Map<String, Snapshot.Traffic> traffic)
    implements Snapshot {

  record Info(FactoryInfo factory, WorkerSpecification specification, String description)
      implements DispatcherInfo {}

  record LiveDispatcher(
      FactoryInfo factory,
      WorkerSpecification specification,
      String description,
      Optional<PoolStatus> pool,
      boolean isDraining)
      implements Snapshot.Dispatcher {}

  record OpenSession(
      long id,
      WorkerScope scope,
      String function,
      DispatcherInfo dispatcher,
      boolean isWaiting,
      Duration age,
      Snapshot.Traffic traffic)
      implements Snapshot.Session {}
}
