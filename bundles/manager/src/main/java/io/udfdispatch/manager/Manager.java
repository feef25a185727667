package io.udfdispatch.manager;

import static java.util.Objects.requireNonNull;

import io.udfdispatch.api.ActivityListener;
import io.udfdispatch.api.DispatcherManager;
import io.udfdispatch.api.FactoryInfo;
import io.udfdispatch.api.Outcome;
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
import io.udfdispatch.manager.selection.InstalledFactory.State;
import io.udfdispatch.manager.session.ForgottenSessions;
import io.udfdispatch.manager.session.Session;
import io.udfdispatch.manager.session.TrafficMeter;
import io.udfdispatch.support.Threads;
import io.udfdispatch.support.Timer;
import io.udfdispatch.support.Words;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Joins factories, dispatchers, scopes and sessions.
 *
 * <p>One lock guards the tables, and is held only to read or change them. Sessions are aborted, and
 * dispatchers called, after it is released. A session is recorded before it starts to wait for
 * anything. So a scope's release, a factory's removal and the manager's stop cannot miss it.
 */
final class Manager implements DispatcherManager {
  private static final Logger LOG = LoggerFactory.getLogger(Manager.class);

  private final Object lock = new Object();
  private final ActivityListener listener;
  private final Threads threads;
  private final Timer timer;
  private final FactoryTable factories;
  private final Set<Lease> leases = new LinkedHashSet<>();
  private final Chains chains = new Chains(leases);
  private final ForgottenSessions forgotten;
  private final AtomicLong lastSessionId = new AtomicLong();
  private final DispatcherTable dispatchers;
  private final Teardown teardown;
  private final IdleTimers<WorkerScope> idleScopes;
  private final Map<String, TrafficMeter> traffic = new TreeMap<>();
  private volatile ManagerSettings settings;

  Manager(ManagerSettings settings, ActivityListener listener, Threads threads, Timer timer) {
    this.listener = listener;
    this.settings = settings;
    this.threads = threads;
    this.timer = timer;
    factories = new FactoryTable(lock, timer, () -> this.settings, chains);
    forgotten = new ForgottenSessions(threads);
    dispatchers = new DispatcherTable(lock, threads, timer, () -> this.settings);
    teardown = new Teardown(lock, timer, leases, factories, dispatchers);
    idleScopes = new IdleTimers<>(timer);
  }

  @Override
  public WorkerSession open(WorkerSpecification specification, WorkerScope scope, Udf udf) {
    OpenRequest request =
        new OpenRequest(lastSessionId.incrementAndGet(), specification, scope, udf.name(), timer);
    try {
      settings.sessionLimits().checkPayload(udf);
      return open(request, udf);
    } catch (UdfException e) {
      listener.sessionEnded(request.end(Optional.of(e), Map.of()));
      throw e;
    }
  }

  private WorkerSession open(OpenRequest request, Udf udf) {
    Set<InstalledFactory> tried = new HashSet<>();
    while (true) {
      Lease lease = admit(request, udf);
      tried.add(lease.handle.factory());
      try {
        lease.open();
        return forgotten.watch(lease.session);
      } catch (UdfException e) {
        // Nothing has been sent, so the factory's replacement can take over without the caller
        // noticing.
        if (!wasReplaced(lease, e)) {
          if (tried.size() > 1 && e.kind() == Kind.DISPATCHER) {
            clearFaults(tried);
          }
          throw e;
        }
      }
    }
  }

  private Lease admit(OpenRequest request, Udf udf) {
    WorkerScope scope = request.scope;
    synchronized (lock) {
      FactorySelection selection = awaitFactory(request);
      InstalledFactory factory = selection.winner().orElseThrow();
      request.useFactory(factory.description());
      Lease lease =
          new Lease(
              request,
              dispatchers.acquire(factory, request.specification, scope),
              traffic
                  .computeIfAbsent(factory.description().name(), name -> new TrafficMeter())
                  .part(),
              held -> new Session(udf, scope, settings.sessionLimits(), held, timer),
              this::onSessionEnded);
      leases.add(lease);
      if (factory.state() == State.DRAINING) {
        lease.joinedDrainAt = Optional.of(timer.now());
      }
      if (!factory.hasSucceeded() && selection.hasFallback()) {
        lease.limitCreationTime(timer);
      }
      return lease;
    }
  }

  private void onSessionEnded(Lease lease, Outcome outcome) {
    InstalledFactory factory = lease.handle.factory();
    boolean passedOver;
    synchronized (lock) {
      passedOver = factory.recordOutcome(outcome.failure()) && !isCurrent(lease.handle);
      if (passedOver) {
        retireSuperseded();
      }
      leases.remove(lease);
      dispatchers.release(lease.handle);
      watchIfIdle(lease.scope);
      if (factory.state() != State.INSTALLED) {
        lock.notifyAll();
      }
    }
    if (passedOver) {
      LOG.warn(
          "The dispatcher {} is broken, so another version serves.",
          factory.description(),
          outcome.failure().orElseThrow());
    }
    // A session that never had a worker is reported by open, which may first try another
    // dispatcher.
    if (lease.session.hasStarted()) {
      listener.sessionEnded(lease.request.end(outcome.failure(), outcome.metrics()));
    }
  }

  /** A scope that waits is not idle, however long a swap takes. */
  private FactorySelection awaitFactory(OpenRequest request) {
    idleScopes.stop(request.scope);
    try {
      return factories.await(request);
    } catch (RuntimeException e) {
      watchIfIdle(request.scope);
      throw e;
    }
  }

  /** A failure on every version does not show that the newest is broken. */
  private void clearFaults(Set<InstalledFactory> versions) {
    synchronized (lock) {
      versions.forEach(InstalledFactory::clearFault);
      retireSuperseded();
    }
  }

  /** Whether opening failed on a factory that has since been removed, or passed over as broken. */
  private boolean wasReplaced(Lease lease, UdfException failure) {
    DispatcherHandle handle = lease.handle;
    if (failure.kind() != Kind.DISPATCHER && failure.kind() != Kind.UNAVAILABLE) {
      return false;
    }
    synchronized (lock) {
      InstalledFactory factory = handle.factory();
      return switch (factory.state()) {
        case INSTALLED -> factory.fault().isPresent() && !isCurrent(handle);
        // A chained session would get the same draining factory again.
        case DRAINING -> !chains.include(lease.request);
        case GONE -> true;
      };
    }
  }

  private boolean isCurrent(DispatcherHandle handle) {
    return factories.wins(handle.factory(), handle.specification());
  }

  @Override
  public Selection explain(WorkerSpecification specification) {
    synchronized (lock) {
      return factories.select(specification);
    }
  }

  @Override
  public void release(WorkerScope scope) {
    requireNonNull(scope);
    releaseIf(scope, () -> true);
  }

  private void releaseIf(WorkerScope scope, BooleanSupplier condition) {
    String reason = "its scope " + scope + " was released";
    List<Lease> cancelled;
    List<DispatcherHandle> used;
    synchronized (lock) {
      if (!condition.getAsBoolean()) {
        return;
      }
      idleScopes.stop(scope);
      cancelRequests(request -> request.scope.equals(scope), reason);
      cancelled = leasesOf(lease -> lease.scope.equals(scope));
      used = dispatchers.forget(scope);
    }
    cancelled.forEach(lease -> lease.abort(Kind.CANCELLED, reason));
    used.forEach(handle -> handle.release(scope));
  }

  @Override
  public boolean cancel(long sessionId) {
    String reason = "an operator asked for that";
    boolean found;
    List<Lease> cancelled;
    synchronized (lock) {
      found = cancelRequests(request -> request.id == sessionId, reason);
      cancelled = leasesOf(lease -> lease.request.id == sessionId);
    }
    cancelled.forEach(lease -> lease.abort(Kind.CANCELLED, reason));
    return found;
  }

  /** Ends their waits for a factory, now and later. Returns whether there were any. */
  private boolean cancelRequests(Predicate<OpenRequest> which, String reason) {
    List<OpenRequest> found = requests().filter(which).toList();
    found.forEach(request -> request.cancel(reason));
    lock.notifyAll();
    return !found.isEmpty();
  }

  @Override
  public void reportCall(ActivityListener.CallEnd call) {
    listener.callEnded(call);
  }

  @Override
  public Snapshot snapshot() {
    List<FactoryInfo> installed;
    List<DispatcherHandle> handles;
    List<DispatcherHandle> draining;
    List<Lease> open;
    List<OpenRequest> waiting;
    Map<String, Snapshot.Traffic> totals = new TreeMap<>();
    synchronized (lock) {
      installed = factories.describe();
      handles = dispatchers.handles();
      draining = handles.stream().filter(dispatchers::isDraining).toList();
      open = List.copyOf(leases);
      waiting = factories.waiting();
      traffic.forEach((name, meter) -> totals.put(name, meter.read()));
    }
    return new ManagerSnapshot(
        installed,
        handles.stream().map(handle -> handle.describe(draining.contains(handle))).toList(),
        Stream.concat(
                open.stream().map(Lease::describe), waiting.stream().map(OpenRequest::describeWait))
            .sorted(Comparator.comparingLong(Snapshot.Session::id))
            .toList(),
        Collections.unmodifiableMap(totals));
  }

  /** Applies to sessions and idle times that begin from now on. */
  void configure(ManagerSettings changed) {
    settings = changed;
  }

  /** While the container starts, a specification that no factory takes waits for one. */
  void setContainerStarting(boolean starting) {
    synchronized (lock) {
      factories.setContainerStarting(starting);
    }
  }

  void add(InstalledFactory factory) {
    synchronized (lock) {
      factories.add(factory);
      retireSuperseded();
    }
  }

  void update(InstalledFactory factory, FactoryDescription description) {
    synchronized (lock) {
      factory.describeAs(description);
      retireSuperseded();
      lock.notifyAll();
    }
  }

  void setOutgoing(InstalledFactory factory, boolean outgoing) {
    synchronized (lock) {
      factory.setOutgoing(outgoing);
      retireSuperseded();
    }
  }

  private void retireSuperseded() {
    dispatchers.handOverIf(handle -> !isCurrent(handle));
  }

  /**
   * Waits up to the drain time for the factories' sessions, cancels the rest, and returns once
   * their dispatchers are closed.
   */
  void remove(List<InstalledFactory> leaving) {
    Predicate<DispatcherHandle> theirs = handle -> leaving.contains(handle.factory());
    Duration drainTime = settings.drainTime();
    Function<Lease, String> reason =
        lease ->
            "its dispatcher, %s, was removed, and it outlasted the drain time of %s"
                .formatted(lease.handle.factory().description(), Words.duration(drainTime));
    synchronized (lock) {
      factories.remove(leaving);
      retireSuperseded();
      teardown.awaitDrain(lease -> theirs.test(lease.handle), drainTime);
      leaving.forEach(factory -> factory.moveTo(State.GONE));
      dispatchers.handOverIf(theirs);
    }
    teardown.awaitChainedSessions(theirs, drainTime, reason);
    teardown.shutDown(theirs, reason);
  }

  /** Refuses new sessions, gives the open ones one drain time in all, and then stops. */
  void drainAndStop() {
    Duration drainTime = settings.drainTime();
    synchronized (lock) {
      factories.removeAll();
      teardown.awaitDrain(lease -> true, drainTime);
    }
    stop("the container stopped, and it outlasted the drain time of " + Words.duration(drainTime));
  }

  /** Refuses new sessions, cancels the open ones, and returns once all dispatchers are closed. */
  void stop() {
    stop("the dispatcher manager stopped");
  }

  private void stop(String reason) {
    synchronized (lock) {
      factories.stop();
      idleScopes.beyond(0).forEach(idleScopes::stop);
    }
    teardown.shutDown(handle -> true, lease -> reason);
    forgotten.close();
  }

  /** The opens that wait for a factory, and those that have a session. */
  private Stream<OpenRequest> requests() {
    return Stream.concat(factories.waiting().stream(), leases.stream().map(lease -> lease.request));
  }

  private List<Lease> leasesOf(Predicate<Lease> condition) {
    return leases.stream().filter(condition).toList();
  }

  private void watchIfIdle(WorkerScope scope) {
    boolean active = requests().anyMatch(request -> request.scope.equals(scope));
    if (!active && !scope.equals(WorkerScope.DEFAULT) && dispatchers.knows(scope)) {
      idleScopes.start(
          scope,
          settings.idleTime(),
          period -> threads.start("release", () -> releaseIf(scope, period::end)));
    }
  }
}
