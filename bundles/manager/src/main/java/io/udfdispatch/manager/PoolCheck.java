package io.udfdispatch.manager;

import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.spi.DispatcherFactory;
import io.udfdispatch.spi.WorkerDispatcher;
import java.util.List;
import org.osgi.framework.ServiceReference;

/**
 * A factory that refuses {@code pool.} properties if its dispatcher has no pool. Whoever sets one,
 * such as a cap on memory, relies on it, so it must not be ignored.
 */
final class PoolCheck implements DispatcherFactory {
  private static final String PREFIX = "pool.";

  private final DispatcherFactory factory;
  private final ServiceReference<?> reference;

  PoolCheck(DispatcherFactory factory, ServiceReference<?> reference) {
    this.factory = factory;
    this.reference = reference;
  }

  @Override
  public WorkerDispatcher create(WorkerSpecification specification) {
    List<String> asked =
        specification.properties().keySet().stream().filter(key -> key.startsWith(PREFIX)).toList();
    WorkerDispatcher dispatcher = factory.create(specification);
    if (asked.isEmpty()) {
      return dispatcher;
    }
    boolean honoured = false;
    try {
      honoured = dispatcher.pool().isPresent();
    } finally {
      if (!honoured) {
        dispatcher.close();
      }
    }
    if (!honoured) {
      throw UdfException.of(
          Kind.INVALID_SPECIFICATION,
          "The dispatcher %s has no pool of workers, so it cannot honour %s. Do without, or use another dispatcher."
              .formatted(reference.getProperty(NAME), String.join(", ", asked)));
    }
    return dispatcher;
  }
}
