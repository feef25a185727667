package io.udfdispatch.grpc.direct;

import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.api.WorkerSpecification.Connection;
import io.udfdispatch.spi.DispatcherFactory;
import io.udfdispatch.spi.WorkerDispatcher;
import io.udfdispatch.supervisor.Supervisor;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** The default dispatcher: a runner, reached over a Unix socket or local TCP. */
@Component(
    property = {
      DispatcherFactory.NAME + "=grpc-direct",
      DispatcherFactory.FILTER + "=(&(worker=direct)(|(transport=uds)(transport=tcp)))"
    })
public final class GrpcDirectFactory implements DispatcherFactory {
  private final Supervisor supervisor;

  @Activate
  public GrpcDirectFactory(@Reference Supervisor supervisor) {
    this.supervisor = supervisor;
  }

  @Override
  public WorkerDispatcher create(WorkerSpecification specification) {
    Connection connection =
        specification
            .connection()
            .orElseThrow(
                () ->
                    UdfException.of(
                        Kind.INVALID_SPECIFICATION,
                        "grpc-direct needs a Unix domain socket or a TCP connection."));
    return supervisor.supervise(specification, new DirectConnector(connection));
  }
}
