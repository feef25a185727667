package io.udfdispatch.supervisor.pool;

import io.udfdispatch.api.ActivityListener;
import io.udfdispatch.api.ActivityListener.Cause;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.api.WorkerSpecification;
import java.util.Optional;

/** How a worker ended, for activity listeners. */
record ExitReport(
    String id,
    WorkerSpecification specification,
    Optional<WorkerScope> scope,
    Cause cause,
    Optional<UdfException> failure,
    int sessions)
    implements ActivityListener.WorkerEnd {

  /** Why a worker that had been ready ended. */
  static Cause causeOf(UdfException death) {
    return switch (death.kind()) {
      case WORKER_DIED -> death.signal().isPresent() ? Cause.SIGNALLED : Cause.EXITED;
      case LIMIT -> Cause.TOO_LARGE;
      case TIMEOUT -> Cause.HUNG;
      default -> Cause.DISCARDED;
    };
  }
}
