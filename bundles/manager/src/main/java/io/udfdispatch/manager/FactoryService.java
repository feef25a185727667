package io.udfdispatch.manager;

import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.manager.selection.FactoryDescription;
import io.udfdispatch.spi.DispatcherFactory;
import io.udfdispatch.spi.WorkerDispatcher;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;
import org.osgi.framework.FrameworkUtil;
import org.osgi.framework.ServiceReference;
import org.osgi.framework.Version;
import org.osgi.service.component.ComponentServiceObjects;

/**
 * A factory in the service registry. The service is fetched on first use, since that may activate
 * its bundle. Declarative Services gives it back after the unbind.
 */
final class FactoryService implements DispatcherFactory {
  private static final String POOL_PREFIX = "pool.";

  private final ComponentServiceObjects<DispatcherFactory> service;
  private volatile @Nullable DispatcherFactory factory;

  FactoryService(ComponentServiceObjects<DispatcherFactory> service) {
    this.service = service;
  }

  static FactoryDescription describe(ServiceReference<?> reference) {
    Bundle bundle = reference.getBundle();
    return new FactoryDescription(
        FrameworkUtil.asMap(reference.getProperties()),
        bundle == null ? Version.emptyVersion : bundle.getVersion());
  }

  /**
   * Also refuses {@code pool.} properties if the dispatcher has no pool. Whoever sets one, such as
   * a cap on memory, relies on it, so it must not be ignored.
   */
  @Override
  public WorkerDispatcher create(WorkerSpecification specification) {
    List<String> asked =
        specification.properties().keySet().stream()
            .filter(key -> key.startsWith(POOL_PREFIX))
            .toList();
    WorkerDispatcher dispatcher = factory().create(specification);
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
              .formatted(
                  service.getServiceReference().getProperty(NAME), String.join(", ", asked)));
    }
    return dispatcher;
  }

  private DispatcherFactory factory() {
    if (factory == null) {
      DispatcherFactory activated = service.getService();
      if (activated == null) {
        throw UdfException.of(
            Kind.DISPATCHER,
            "The dispatcher %s could not be activated. The container's log has the reason."
                .formatted(describe(service.getServiceReference())));
      }
      factory = activated;
    }
    return factory;
  }
}
