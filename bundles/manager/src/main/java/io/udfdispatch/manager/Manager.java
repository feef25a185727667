package io.udfdispatch.manager;

import static java.util.Objects.requireNonNull;

import io.udfdispatch.api.DispatcherInfo;
import io.udfdispatch.api.DispatcherManager;
import io.udfdispatch.api.FactoryInfo;
import io.udfdispatch.api.Selection;
import io.udfdispatch.api.Snapshot;
import io.udfdispatch.api.Udf;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.api.WorkerSession;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.manager.selection.FactoryDescription;
import io.udfdispatch.manager.selection.FactorySelection;
import io.udfdispatch.manager.selection.InstalledFactory;
import io.udfdispatch.manager.session.DispatcherLease;
import io.udfdispatch.manager.session.Session;
import io.udfdispatch.manager.session.SessionLimits;
import io.udfdispatch.spi.WorkerDispatcher;
import io.udfdispatch.support.Deadline;
import io.udfdispatch.support.Threads;
import io.udfdispatch.support.Timer;
import io.udfdispatch.support.Words;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Joins factories, dispatchers, scopes and sessions.
 *
 * <p>One lock guards the books, and is held only to read or change them. Sessions are aborted, and
 * dispatchers called, after it is released. A session is on the books before it starts to wait for
 * anything, so whatever stops it, be it a release, a factory's removal or the manager's own end,
 * cannot miss it.
 */
final class Manager implements DispatcherManager {
  private static final Logger LOG = LoggerFactory.getLogger(Manager.class);

  /** Cancelled sessions have ended by then, unless their dispatcher blocks where it must not. */
  private static final Duration SESSIONS_END = SessionLimits.LONGEST_CANCEL.plusSeconds(5);

  /** Enough for the slowest worker to be killed, and for an ordinary clean-up command. */
  private static final Duration DISPATCHERS_END = Duration.ofMinutes(2);

  private final Object lock = new Object();
  private final Threads threads;
  private final Timer timer;
  private final Set<InstalledFactory> factories = new LinkedHashSet<>();
  private final Set<Lease> leases = new LinkedHashSet<>();
  private final DispatcherTable dispatchers;
  private final IdleTimers<WorkerScope> idleScopes;
  private volatile ManagerSettings settings;
  private long lastSessionId;
  private boolean stopped;

  Manager(ManagerSettings settings, Threads threads, Timer timer) {
    this.settings = settings;
    this.threads = threads;
    this.timer = timer;
    dispatchers = new DispatcherTable(lock, threads, timer, () -> this.settings);
    idleScopes = new IdleTimers<>(timer);
  }

  @Override
  public WorkerSession open(WorkerSpecification specification, WorkerScope scope, Udf udf) {
    requireNonNull(scope);
    checkPayload(udf);
    Lease lease;
    synchronized (lock) {
      FactorySelection selection = select(specification);
      InstalledFactory factory = selection.winner().orElseThrow(selection::refusal);
      lease = new Lease(dispatchers.acquire(factory, specification, scope), scope, udf);
      leases.add(lease);
      idleScopes.stop(scope);
    }
    lease.session.open();
    return lease.session;
  }

  private void checkPayload(Udf udf) {
    long limit = settings.sessionLimits().payloadBytes();
    if (udf.payload().remaining() > limit) {
      throw UdfException.of(
          Kind.LIMIT,
          "The payload of %s has %s, over this host's limit of %s. Let the function load large data itself, or raise maxPayloadBytes."
              .formatted(udf.name(), Words.bytes(udf.payload().remaining()), Words.bytes(limit)));
    }
  }

  @Override
  public Selection explain(WorkerSpecification specification) {
    synchronized (lock) {
      return select(specification);
    }
  }

  private FactorySelection select(WorkerSpecification specification) {
    if (stopped) {
      throw UdfException.of(Kind.UNAVAILABLE, "The dispatcher manager has stopped.");
    }
    return new FactorySelection(factories, specification);
  }

  @Override
  public void release(WorkerScope scope) {
    requireNonNull(scope);
    releaseIf(scope, () -> true);
  }

  private void releaseIf(WorkerScope scope, BooleanSupplier condition) {
    List<Lease> cancelled;
    List<DispatcherHandle> used;
    synchronized (lock) {
      if (!condition.getAsBoolean()) {
        return;
      }
      idleScopes.stop(scope);
      cancelled = leasesOf(lease -> lease.scope.equals(scope));
      used = dispatchers.forget(scope);
    }
    cancelled.forEach(lease -> lease.abort(Kind.CANCELLED, "its scope " + scope + " was released"));
    used.forEach(handle -> handle.release(scope));
  }

  @Override
  public Snapshot snapshot() {
    List<FactoryInfo> installed;
    List<DispatcherHandle> handles;
    List<Snapshot.Session> sessions;
    synchronized (lock) {
      installed = FactorySelection.describe(factories);
      handles = dispatchers.handles();
      sessions = leases.stream().map(Lease::describe).toList();
    }
    return new ManagerSnapshot(
        installed, handles.stream().map(DispatcherHandle::describe).toList(), sessions);
  }

  /** Applies to sessions and idle times that begin from now on. */
  void configure(ManagerSettings changed) {
    settings = changed;
  }

  void add(InstalledFactory factory) {
    synchronized (lock) {
      if (!stopped) {
        factories.add(factory);
        retireSuperseded();
      }
    }
  }

  void update(InstalledFactory factory, FactoryDescription description) {
    synchronized (lock) {
      factory.describeAs(description);
      retireSuperseded();
    }
  }

  private void retireSuperseded() {
    dispatchers.retireIf(
        handle ->
            !new FactorySelection(factories, handle.specification())
                .winner()
                .equals(Optional.of(handle.factory())));
  }

  /** Cancels the factory's sessions, and returns once its dispatchers are closed. */
  void remove(InstalledFactory factory) {
    synchronized (lock) {
      factories.remove(factory);
      retireSuperseded();
    }
    shutDown(
        handle -> handle.factory().equals(factory),
        "its dispatcher, " + factory.description() + ", was removed");
  }

  /** Refuses new sessions, cancels the open ones, and returns once all dispatchers are closed. */
  void stop() {
    synchronized (lock) {
      stopped = true;
      factories.clear();
      idleScopes.beyond(0).forEach(idleScopes::stop);
    }
    shutDown(handle -> true, "the dispatcher manager stopped");
  }

  private void shutDown(Predicate<DispatcherHandle> which, String reason) {
    List<DispatcherHandle> handles;
    List<Lease> cancelled;
    synchronized (lock) {
      handles = dispatchers.retireIf(which);
      cancelled = leasesOf(lease -> which.test(lease.handle));
    }
    cancelled.forEach(lease -> lease.abort(Kind.UNAVAILABLE, reason));

    Deadline sessionsEnd = Deadline.after(SESSIONS_END);
    cancelled.forEach(lease -> sessionsEnd.await(lease.session.released()));
    synchronized (lock) {
      handles.forEach(dispatchers::close);
    }
    Deadline dispatchersEnd = Deadline.after(DISPATCHERS_END);
    for (DispatcherHandle handle : handles) {
      if (!dispatchersEnd.await(handle.closed())) {
        LOG.warn(
            "The dispatcher {} has not closed after {}, and is left to finish alone.",
            handle.factory().description(),
            Words.duration(DISPATCHERS_END));
      }
    }
  }

  private List<Lease> leasesOf(Predicate<Lease> condition) {
    return leases.stream().filter(condition).toList();
  }

  private void watchIfIdle(WorkerScope scope) {
    boolean active = leases.stream().anyMatch(lease -> lease.scope.equals(scope));
    if (!active && !scope.equals(WorkerScope.DEFAULT) && dispatchers.knows(scope)) {
      idleScopes.start(
          scope,
          settings.idleTime(),
          spell -> threads.start("release", () -> releaseIf(scope, spell::end)));
    }
  }

  /** One open session on the books. */
  private final class Lease implements DispatcherLease {
    final long id = ++lastSessionId;
    final DispatcherHandle handle;
    final WorkerScope scope;
    final String function;
    final Session session;

    Lease(DispatcherHandle handle, WorkerScope scope, Udf udf) {
      this.handle = handle;
      this.scope = scope;
      function = udf.name();
      session = new Session(udf, scope, settings.sessionLimits(), this, timer);
    }

    @Override
    public CompletableFuture<WorkerDispatcher> dispatcher() {
      return handle.created();
    }

    @Override
    public DispatcherInfo info() {
      return handle.info();
    }

    @Override
    public void release() {
      synchronized (lock) {
        leases.remove(this);
        dispatchers.release(handle);
        watchIfIdle(scope);
      }
    }

    void abort(Kind kind, String reason) {
      session.abort(
          UdfException.of(kind, "The session of " + function + " was cancelled: " + reason + "."));
    }

    Snapshot.Session describe() {
      return new ManagerSnapshot.OpenSession(id, scope, function, info());
    }
  }
}
