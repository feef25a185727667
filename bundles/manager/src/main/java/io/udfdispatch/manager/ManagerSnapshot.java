package io.udfdispatch.manager;

import io.udfdispatch.api.DispatcherInfo;
import io.udfdispatch.api.FactoryInfo;
import io.udfdispatch.api.Snapshot;
import io.udfdispatch.api.WorkerScope;
import java.util.List;

/** The manager's state at one moment. */
record ManagerSnapshot(
    List<FactoryInfo> factories, List<DispatcherInfo> dispatchers, List<Snapshot.Session> sessions)
    implements Snapshot {

  record OpenSession(long id, WorkerScope scope, String function, DispatcherInfo dispatcher)
      implements Snapshot.Session {}
}
