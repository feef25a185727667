package io.udfdispatch.manager;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.manager.session.SessionLimits;
import io.udfdispatch.support.Deadline;
import io.udfdispatch.support.Timer;
import io.udfdispatch.support.Timer.Timeout;
import io.udfdispatch.support.Words;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Drains and closes some or all of the manager's dispatchers. */
final class Teardown {
  private static final Logger LOG = LoggerFactory.getLogger(Teardown.class);

  /** Cancelled sessions have ended by then, unless their dispatcher blocks where it must not. */
  private static final Duration SESSIONS_END = SessionLimits.LONGEST_CANCEL.plusSeconds(5);

  /** Enough for the slowest worker to be killed, and for an ordinary clean-up command. */
  private static final Duration DISPATCHERS_END = Duration.ofMinutes(2);

  private final Object lock;
  private final Timer timer;
  private final Collection<Lease> leases;
  private final FactoryTable factories;
  private final DispatcherTable dispatchers;

  /** The leases are the manager's own, which its lock guards. */
  Teardown(
      Object lock,
      Timer timer,
      Collection<Lease> leases,
      FactoryTable factories,
      DispatcherTable dispatchers) {
    this.factories = factories;
    this.lock = lock;
    this.timer = timer;
    this.leases = leases;
    this.dispatchers = dispatchers;
  }

  /**
   * Waits for the sessions to end. Call it under the lock. An interrupt does not end the wait,
   * since the framework would then go on to stop the bundle.
   */
  void awaitDrain(Predicate<Lease> which, Duration limit) {
    Duration end = timer.now().plus(limit);
    BooleanSupplier over =
        () -> end.compareTo(timer.now()) <= 0 || leases.stream().noneMatch(which);
    if (over.getAsBoolean()) {
      return;
    }
    Timeout alarm = timer.schedule(limit, factories::wake);
    Deadline.after(limit)
        .await(
            nanos -> {
              NANOSECONDS.timedWait(lock, over.getAsBoolean() ? 0 : nanos);
              return over.getAsBoolean();
            });
    alarm.cancel();
  }

  /**
   * Gives the sessions that were opened during a drain a whole drain time of their own. The other
   * sessions of their scopes may be part of the same chain, so only those of other scopes are
   * cancelled first. Call it without the lock.
   */
  void awaitChainedSessions(
      Predicate<DispatcherHandle> which, Duration drainTime, Function<Lease, String> reason) {
    List<Lease> open;
    List<Lease> late;
    Duration end;
    synchronized (lock) {
      open = leases.stream().filter(lease -> which.test(lease.handle)).toList();
      late = open.stream().filter(lease -> lease.joinedDrainAt.isPresent()).toList();
      if (late.isEmpty()) {
        return;
      }
      // Leases are in the order of their opening.
      end = late.get(late.size() - 1).joinedDrainAt.orElseThrow().plus(drainTime);
      factories.extendWaits(end.minus(timer.now()));
    }
    open.stream()
        .filter(lease -> late.stream().noneMatch(other -> other.scope.equals(lease.scope)))
        .forEach(lease -> lease.abort(Kind.UNAVAILABLE, reason.apply(lease)));
    synchronized (lock) {
      awaitDrain(late::contains, end.minus(timer.now()));
    }
  }

  /** Cancels their sessions, and returns once they are closed. Call it without the lock. */
  void shutDown(Predicate<DispatcherHandle> which, Function<Lease, String> reason) {
    List<DispatcherHandle> handles;
    List<Lease> cancelled;
    synchronized (lock) {
      handles = dispatchers.retireIf(which);
      cancelled = leases.stream().filter(lease -> which.test(lease.handle)).toList();
    }
    cancelled.forEach(lease -> lease.abort(Kind.UNAVAILABLE, reason.apply(lease)));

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
}
