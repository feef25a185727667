package io.udfdispatch.api;

import java.util.List;
import java.util.Optional;
import org.osgi.annotation.versioning.ProviderType;

/** The manager's state at one moment. Immutable. */
@ProviderType
public interface Snapshot {
  /** The installed factories, best ranked first. */
  List<FactoryInfo> factories();

  /** The dispatchers that are in use or lingering, oldest first. */
  List<Dispatcher> dispatchers();

  /** The sessions that hold a worker or wait for one, oldest first. */
  List<Session> sessions();

  /** A dispatcher with its workers. */
  @ProviderType
  interface Dispatcher extends DispatcherInfo {
    /** Empty if it keeps no processes, or is still being created. */
    Optional<PoolStatus> pool();
  }

  /** A session that has no outcome yet. */
  @ProviderType
  interface Session {
    /** Unique within one run of the manager. */
    long id();

    WorkerScope scope();

    /** The function's {@link Udf#name}. */
    String function();

    DispatcherInfo dispatcher();
  }
}
