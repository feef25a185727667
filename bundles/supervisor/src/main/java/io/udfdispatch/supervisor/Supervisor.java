package io.udfdispatch.supervisor;

import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.spi.WorkerDispatcher;
import org.osgi.annotation.versioning.ProviderType;

/** Runs a specification's environment commands and workers. An OSGi service. Thread-safe. */
@ProviderType
public interface Supervisor {
  /**
   * Returns a dispatcher that starts and pools workers from the specification's runner, and reaches
   * them through the connector. Nothing is started before its first stream.
   *
   * <p>The supervisor owns the connector from here on, even if this throws. It closes the connector
   * last, when the dispatcher's workers are gone.
   *
   * @throws UdfException if the specification has no runner, a wrong {@code pool.} property or any
   *     {@code sandbox.} property, or the supervisor has stopped
   */
  WorkerDispatcher supervise(WorkerSpecification specification, WorkerConnector connector);

  /**
   * Like {@link #supervise(WorkerSpecification, WorkerConnector)}, but runs each worker inside an
   * enclosure. It accepts {@code sandbox.} properties. Errors still name the specification's own
   * runner.
   *
   * @throws UdfException also if the specification has environment commands, which would have to
   *     run outside
   */
  WorkerDispatcher supervise(
      WorkerSpecification specification, WorkerConnector connector, Enclosure enclosure);
}
