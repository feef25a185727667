package io.udfdispatch.manager;

import static java.util.Objects.requireNonNull;

import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.manager.selection.InstalledFactory;
import io.udfdispatch.support.Threads;
import io.udfdispatch.support.Timer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Which dispatchers exist, who uses each, and when each closes. There is one current dispatcher for
 * each factory and specification. One that is retired takes no new sessions, and closes with its
 * last. Guarded by the manager's lock, and calls no foreign code.
 */
final class DispatcherTable {
  private record Key(InstalledFactory factory, WorkerSpecification specification) {}

  private static final class Use {
    final Set<WorkerScope> scopes = new HashSet<>();
    int sessions;
  }

  private final Object lock;
  private final Threads threads;
  private final Supplier<ManagerSettings> settings;
  private final IdleTimers<DispatcherHandle> unused;
  private final Map<Key, DispatcherHandle> current = new HashMap<>();
  private final Map<DispatcherHandle, Use> open = new LinkedHashMap<>();
  private final Set<DispatcherHandle> closing = ConcurrentHashMap.newKeySet();

  DispatcherTable(Object lock, Threads threads, Timer timer, Supplier<ManagerSettings> settings) {
    this.lock = lock;
    this.threads = threads;
    this.settings = settings;
    unused = new IdleTimers<>(timer);
  }

  /** Counts one more session on the current dispatcher, which is created if there is none. */
  DispatcherHandle acquire(
      InstalledFactory factory, WorkerSpecification specification, WorkerScope scope) {
    Key key = new Key(factory, specification);
    DispatcherHandle handle = current.get(key);
    if (handle == null || handle.created().isCompletedExceptionally()) {
      handle = new DispatcherHandle(factory, specification, threads);
      current.put(key, handle);
    }
    unused.stop(handle);
    Use use = open.computeIfAbsent(handle, fresh -> new Use());
    use.sessions++;
    use.scopes.add(scope);
    return handle;
  }

  /** Counts one session less. */
  void release(DispatcherHandle handle) {
    Use use = open.get(handle);
    if (use == null || --use.sessions > 0) {
      return;
    }
    Duration idleTime = settings.get().idleTime();
    if (!handle.exists() || idleTime.isZero() || !handle.equals(current.get(keyOf(handle)))) {
      close(handle);
      return;
    }
    unused.start(handle, idleTime, period -> expire(handle, period));
    unused.beyond(settings.get().maxUnusedDispatchers()).forEach(this::close);
  }

  private void expire(DispatcherHandle handle, IdleTimers<DispatcherHandle>.IdlePeriod period) {
    synchronized (lock) {
      if (period.end()) {
        close(handle);
      }
    }
  }

  /**
   * Retires the dispatchers that only this scope used. Returns those of the scope's dispatchers
   * that stay open.
   */
  List<DispatcherHandle> forget(WorkerScope scope) {
    List<DispatcherHandle> used = new ArrayList<>();
    for (DispatcherHandle handle : handles()) {
      Set<WorkerScope> scopes = requireNonNull(open.get(handle)).scopes;
      if (scopes.remove(scope)) {
        used.add(handle);
        if (scopes.isEmpty()) {
          retire(handle);
        }
      }
    }
    used.retainAll(open.keySet());
    return used;
  }

  boolean knows(WorkerScope scope) {
    return open.values().stream().anyMatch(use -> use.scopes.contains(scope));
  }

  /** Retires the dispatchers that match, and returns all of them that have not finished closing. */
  List<DispatcherHandle> retireIf(Predicate<DispatcherHandle> condition) {
    handles().stream().filter(condition).forEach(this::retire);
    return Stream.concat(open.keySet().stream(), closing.stream()).filter(condition).toList();
  }

  /**
   * Retires the dispatchers that match, and tells them that others will take over their
   * specifications.
   */
  void handOverIf(Predicate<DispatcherHandle> condition) {
    for (DispatcherHandle handle : handles().stream().filter(condition).toList()) {
      handle.expectSuccessor(settings.get().handOverTime());
      retire(handle);
    }
  }

  private void retire(DispatcherHandle handle) {
    current.remove(keyOf(handle), handle);
    if (requireNonNull(open.get(handle)).sessions == 0) {
      close(handle);
    }
  }

  /** Closes a dispatcher, whether or not it has sessions. */
  void close(DispatcherHandle handle) {
    if (open.remove(handle) != null) {
      current.remove(keyOf(handle), handle);
      unused.stop(handle);
      closing.add(handle);
      var unusedResult = handle.closed().thenRun(() -> closing.remove(handle));
      handle.close();
    }
  }

  boolean isDraining(DispatcherHandle handle) {
    return !handle.equals(current.get(keyOf(handle)))
        || handle.factory().state() != InstalledFactory.State.INSTALLED;
  }

  List<DispatcherHandle> handles() {
    return List.copyOf(open.keySet());
  }

  private static Key keyOf(DispatcherHandle handle) {
    return new Key(handle.factory(), handle.specification());
  }
}
