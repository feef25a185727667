package io.udfdispatch.manager.selection;

import static java.util.Objects.requireNonNull;

import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.spi.DispatcherFactory;
import io.udfdispatch.spi.WorkerDispatcher;
import java.util.function.Supplier;

/** One registration of a factory service. Equal only to itself, whatever its properties become. */
public final class InstalledFactory {
  private final Supplier<DispatcherFactory> service;
  private volatile FactoryDescription description;

  /** The service is fetched only when a dispatcher is needed, since that may activate a bundle. */
  public InstalledFactory(FactoryDescription description, Supplier<DispatcherFactory> service) {
    this.description = description;
    this.service = service;
  }

  public FactoryDescription description() {
    return description;
  }

  public void describeAs(FactoryDescription changed) {
    description = changed;
  }

  /** Runs foreign code, which may be slow or throw. */
  public WorkerDispatcher create(WorkerSpecification specification) {
    return requireNonNull(service.get().create(specification), "create returned null");
  }
}
