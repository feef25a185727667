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
 * <p>One lock guards the books, and is held only to read or change them. Sessions are aborted, and
 * dispatchers called, after it is released. A session is on the books before it starts to wait for
 * anything, so whatever stops it, be it a release, a factory's removal or the manager's own end,
 * cannot miss it.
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
    Attempt attempt =
        new Attempt(lastSessionId.incrementAndGet(), specification, scope, udf.name(), timer);
    try {
      settings.sessionLimits().checkPayload(udf);
      return open(attempt, udf);
    } catch (UdfException e) {
      listener.sessionEnded(attempt.end(Optional.of(e), Map.of()));
      throw e;
    }
  }

  private WorkerSession open(Attempt attempt, Udf udf) {
    Set<InstalledFactory> tried = new HashSet<>();
    while (true) {
      Lease lease = admit(attempt, udf);
      tried.add(lease.handle.factory());
      try {
        lease.open();
        return forgotten.watch(lease.session);
      } catch (UdfException e) {
        // Nothing has been sent, so whatever replaces the factory can serve unnoticed.
        if (!isOvertaken(lease, e)) {
          if (tried.size() > 1 && e.kind() == Kind.DISPATCHER) {
            pardon(tried);
          }
          throw e;
        }
      }
    }
  }

  private Lease admit(Attempt attempt, Udf udf) {
    WorkerScope scope = attempt.scope;
    synchronized (lock) {
      FactorySelection selection = awaitFactory(attempt);
      InstalledFactory factory = selection.winner().orElseThrow();
      attempt.goTo(factory.description());
      Lease lease =
          new Lease(
              attempt,
              dispatchers.acquire(factory, attempt.specification, scope),
              traffic
                  .computeIfAbsent(factory.description().name(), name -> new TrafficMeter())
                  .part(),
              held -> new Session(udf, scope, settings.sessionLimits(), held, timer),
              this::strikeOff);
      leases.add(lease);
      if (factory.state() == State.DRAINING) {
        lease.joinDrain(timer.now());
      }
      if (!factory.isProven() && selection.hasUnderstudy()) {
        lease.audition(timer);
      }
      return lease;
    }
  }

  private void strikeOff(Lease lease, Outcome outcome) {
    InstalledFactory factory = lease.handle.factory();
    boolean displaced;
    synchronized (lock) {
      displaced = factory.judgeBy(outcome.failure()) && !isCurrent(lease.handle);
      if (displaced) {
        retireSuperseded();
      }
      leases.remove(lease);
      dispatchers.release(lease.handle);
      watchIfIdle(lease.scope);
      if (factory.state() != State.INSTALLED) {
        lock.notifyAll();
      }
    }
    if (displaced) {
      LOG.warn(
          "The dispatcher {} is broken, so another version serves.",
          factory.description(),
          outcome.failure().orElseThrow());
    }
    // One that never had a worker may yet be served by another dispatcher.
    if (lease.session.hasStarted()) {
      listener.sessionEnded(lease.attempt.end(outcome.failure(), outcome.metrics()));
    }
  }

  /** A scope that waits is not idle, however long a swap takes. */
  private FactorySelection awaitFactory(Attempt attempt) {
    idleScopes.stop(attempt.scope);
    try {
      return factories.await(attempt);
    } catch (RuntimeException e) {
      watchIfIdle(attempt.scope);
      throw e;
    }
  }

  /** What fails on every version says nothing against the newest. */
  private void pardon(Set<InstalledFactory> versions) {
    synchronized (lock) {
      versions.forEach(InstalledFactory::pardon);
      retireSuperseded();
    }
  }

  /** Whether a failure to open came of a factory that has since gone, or made way as broken. */
  private boolean isOvertaken(Lease lease, UdfException failure) {
    DispatcherHandle handle = lease.handle;
    if (failure.kind() != Kind.DISPATCHER && failure.kind() != Kind.UNAVAILABLE) {
      return false;
    }
    synchronized (lock) {
      InstalledFactory factory = handle.factory();
      return switch (factory.state()) {
        case INSTALLED -> factory.fault().isPresent() && !isCurrent(handle);
        // A chain would only be given it again.
        case DRAINING -> !chains.include(lease.attempt);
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
      cancelAttempts(attempt -> attempt.scope.equals(scope), reason);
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
      found = cancelAttempts(attempt -> attempt.id == sessionId, reason);
      cancelled = leasesOf(lease -> lease.attempt.id == sessionId);
    }
    cancelled.forEach(lease -> lease.abort(Kind.CANCELLED, reason));
    return found;
  }

  /** Ends their waits for a factory, now and later. Returns whether there were any. */
  private boolean cancelAttempts(Predicate<Attempt> which, String reason) {
    List<Attempt> found = attempts().filter(which).toList();
    found.forEach(attempt -> attempt.cancel(reason));
    lock.notifyAll();
    return !found.isEmpty();
  }

  @Override
  public Snapshot snapshot() {
    List<FactoryInfo> installed;
    List<DispatcherHandle> handles;
    List<DispatcherHandle> draining;
    List<Lease> open;
    List<Attempt> waiting;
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
                open.stream().map(Lease::describe), waiting.stream().map(Attempt::describeWait))
            .sorted(Comparator.comparingLong(Snapshot.Session::id))
            .toList(),
        Collections.unmodifiableMap(totals));
  }

  /** Applies to sessions and idle times that begin from now on. */
  void configure(ManagerSettings changed) {
    settings = changed;
  }

  /** While it starts, a specification that nothing takes waits for a factory. */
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
    teardown.awaitLatecomers(theirs, drainTime, reason);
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
  private Stream<Attempt> attempts() {
    return Stream.concat(factories.waiting().stream(), leases.stream().map(lease -> lease.attempt));
  }

  private List<Lease> leasesOf(Predicate<Lease> condition) {
    return leases.stream().filter(condition).toList();
  }

  private void watchIfIdle(WorkerScope scope) {
    boolean active = attempts().anyMatch(attempt -> attempt.scope.equals(scope));
    if (!active && !scope.equals(WorkerScope.DEFAULT) && dispatchers.knows(scope)) {
      idleScopes.start(
          scope,
          settings.idleTime(),
          spell -> threads.start("release", () -> releaseIf(scope, spell::end)));
    }
  }
}
