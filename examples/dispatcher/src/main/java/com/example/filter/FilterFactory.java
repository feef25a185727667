package com.example.filter;

import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.spi.DispatcherFactory;
import io.udfdispatch.spi.WorkerDispatcher;
import org.osgi.service.component.annotations.Component;

/** The service by which the platform finds this dispatcher. */
@Component(
    property = {
      DispatcherFactory.NAME + "=filter",
      DispatcherFactory.FILTER + "=(&(worker=direct)(transport=arrow-stream))"
    })
public final class FilterFactory implements DispatcherFactory {
  @Override
  public WorkerDispatcher create(WorkerSpecification specification) {
    if (specification.installation().isPresent() || specification.cleanup().isPresent()) {
      // Whoever gives these commands relies on them, so they must not be ignored.
      throw UdfException.of(
          Kind.INVALID_SPECIFICATION,
          "The filter dispatcher has no support for environment commands. Do without, or use another.");
    }
    return new FilterDispatcher(specification.runner().orElseThrow());
  }
}
