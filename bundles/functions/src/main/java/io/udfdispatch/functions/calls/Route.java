package io.udfdispatch.functions.calls;

import io.udfdispatch.api.DispatcherManager;
import io.udfdispatch.api.Udf;
import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.api.WorkerSession;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.setup.OwnWorkers;
import io.udfdispatch.validation.Addition;
import java.util.List;
import java.util.Set;

/**
 * Where a handle's sessions go.
 *
 * @param choices the same worker on one or more transports, the best first
 */
public record Route(
    DispatcherManager manager, List<WorkerSpecification> choices, WorkerScope scope) {
  /** Asked for each session, since dispatchers come and go. */
  public WorkerSpecification choose() {
    return choices.size() == 1 ? choices.get(0) : OwnWorkers.firstAccepted(choices, manager);
  }

  /** Waits until the worker has loaded the function. */
  public static Set<Addition> agreed(WorkerSession session, Udf function) {
    return Addition.accepted(Addition.offered(function.sessionConf()), session.initData());
  }
}
