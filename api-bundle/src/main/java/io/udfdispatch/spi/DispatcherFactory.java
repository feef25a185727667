package io.udfdispatch.spi;

import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.WorkerSpecification;
import org.osgi.annotation.versioning.ConsumerType;

/**
 * A way to run workers. Register it as an OSGi service with {@link #NAME} and {@link #FILTER}.
 *
 * <p>Among the factories whose filter matches a specification, the highest {@code service.ranking}
 * wins, and within one name the newest bundle version that is neither broken nor being replaced by
 * {@code udf:swap}. Unregistering the service blocks while its sessions drain, and for up to two
 * minutes more while its dispatchers close. So unregister it before freeing anything that they use,
 * as Declarative Services does.
 */
@ConsumerType
public interface DispatcherFactory {
  /** The service property that names the factory. */
  String NAME = "dispatcher.name";

  /** The service property that holds an LDAP filter over a specification's properties. */
  String FILTER = "dispatcher.filter";

  /**
   * Makes the dispatcher for a specification that matches the filter. Called on a thread of its
   * own, which is interrupted if the result is no longer wanted; calls may overlap.
   *
   * @throws UdfException if the specification lacks what this factory needs
   */
  WorkerDispatcher create(WorkerSpecification specification);
}
