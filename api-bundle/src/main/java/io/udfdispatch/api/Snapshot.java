package io.udfdispatch.api;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.osgi.annotation.versioning.ProviderType;

/** The manager's state at one moment. Immutable. */
@ProviderType
public interface Snapshot {
  /** The installed factories, best ranked first. */
  List<FactoryInfo> factories();

  /** The dispatchers that are in use or lingering, oldest first. */
  List<Dispatcher> dispatchers();

  /** The sessions that hold a worker, or wait for one or for a dispatcher, oldest first. */
  List<Session> sessions();

  /** The totals since the manager started, by the name of the factory. */
  Map<String, Traffic> traffic();

  /** A dispatcher with its workers. */
  @ProviderType
  interface Dispatcher extends DispatcherInfo {
    /** Empty if it keeps no processes, or is still being created. */
    Optional<PoolStatus> pool();

    /** Whether it has been superseded, removed or released, and only finishes its sessions. */
    boolean isDraining();
  }

  /** A session that has no outcome yet. */
  @ProviderType
  interface Session {
    /** Unique within one run of the manager. */
    long id();

    WorkerScope scope();

    /** The function's {@link Udf#name}. */
    String function();

    /**
     * While it waits for a dispatcher, the factory is the one that is being replaced, or one named
     * "(none yet)".
     */
    DispatcherInfo dispatcher();

    /** Whether it has no worker yet. */
    boolean isWaiting();

    /** Since {@link DispatcherManager#open} was called. */
    Duration age();

    Traffic traffic();
  }

  /** The sizes of the batches that callers have given and taken. */
  @ProviderType
  interface Traffic {
    long inputBytes();

    long outputBytes();
  }
}
