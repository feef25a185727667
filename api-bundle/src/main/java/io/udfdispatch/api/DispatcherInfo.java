package io.udfdispatch.api;

import org.osgi.annotation.versioning.ProviderType;

/** A live dispatcher: one factory at work for one specification. Immutable. */
@ProviderType
public interface DispatcherInfo {
  FactoryInfo factory();

  WorkerSpecification specification();

  /** How it reaches its workers, such as "Unix socket, native epoll". May be empty. */
  String description();
}
