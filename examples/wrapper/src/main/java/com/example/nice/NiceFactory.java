package com.example.nice;

import io.udfdispatch.api.Command;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.spi.DispatcherFactory;
import io.udfdispatch.spi.WorkerDispatcher;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** Runs the workers of grpc-direct at a low priority. */
@Component(
    property = {
      DispatcherFactory.NAME + "=nice",
      DispatcherFactory.FILTER
          + "=(&(dispatcher=nice)(worker=direct)(|(transport=uds)(transport=tcp)))"
    })
public final class NiceFactory implements DispatcherFactory {
  private final DispatcherFactory grpc;

  @Activate
  public NiceFactory(@Reference(target = "(dispatcher.name=grpc-direct)") DispatcherFactory grpc) {
    this.grpc = grpc;
  }

  @Override
  public WorkerDispatcher create(WorkerSpecification specification) {
    Command runner = specification.runner().orElseThrow();
    Command nice =
        Command.of("nice").withArguments(runner.words()).withEnvironment(runner.environment());
    return grpc.create(specification.toBuilder().runner(nice).build());
  }
}
