package io.udfdispatch.manager;

import io.udfdispatch.api.FactoryInfo;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.manager.selection.FactorySelection;
import io.udfdispatch.manager.selection.InstalledFactory;
import io.udfdispatch.manager.selection.InstalledFactory.State;
import io.udfdispatch.support.Timer;
import io.udfdispatch.support.Timer.Timeout;
import io.udfdispatch.support.Words;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Which factories are installed, which are expected back, and who waits for one. A factory that is
 * removed keeps its place in every selection for a while, so that an update in place neither fails
 * new sessions nor hands them to another dispatcher. Guarded by the manager's lock.
 */
final class FactoryTable {
  private record RemovedFactory(InstalledFactory factory, Duration until) {}

  private final Object lock;
  private final Timer timer;
  private final Chains chains;
  private final Supplier<ManagerSettings> settings;
  private final Set<InstalledFactory> installed = new LinkedHashSet<>();
  private final List<RemovedFactory> removed = new ArrayList<>();
  private final Set<OpenRequest> waiters = new HashSet<>();
  private Duration extensions = Duration.ZERO;
  private boolean containerStarting;
  private boolean containerStopping;
  private boolean stopped;

  FactoryTable(Object lock, Timer timer, Supplier<ManagerSettings> settings, Chains chains) {
    this.chains = chains;
    this.lock = lock;
    this.timer = timer;
    this.settings = settings;
  }

  void add(InstalledFactory factory) {
    if (!stopped && !containerStopping) {
      installed.add(factory);
      removed.removeIf(entry -> haveOneName(entry.factory(), factory));
      lock.notifyAll();
    }
  }

  /** The factories begin to drain. */
  void remove(Collection<InstalledFactory> leaving) {
    installed.removeAll(leaving);
    chains.drainUntil(leaving, now().plus(settings.get().drainTime()));
    for (InstalledFactory factory : leaving) {
      factory.moveTo(State.DRAINING);
      if (!stopped && installed.stream().noneMatch(other -> haveOneName(other, factory))) {
        removed.add(new RemovedFactory(factory, now().plus(settings.get().returnTime())));
      }
    }
    dropOverdue();
  }

  void setContainerStarting(boolean starting) {
    containerStarting = starting;
    lock.notifyAll();
  }

  /** All begin to drain, and none is expected back. */
  void removeAll() {
    containerStopping = true;
    remove(List.copyOf(installed));
    lock.notifyAll();
  }

  void stop() {
    stopped = true;
    installed.clear();
    removed.clear();
    lock.notifyAll();
  }

  /** A drain takes this much longer than planned, so every wait for a factory is extended too. */
  void extendWaits(Duration extra) {
    extensions = extensions.plus(extra);
  }

  /** The clock for those waits. An extension sets it back. */
  private Duration now() {
    return timer.now().minus(extensions);
  }

  /** The opens that wait for a factory. Wake the lock's waiters after cancelling one. */
  List<OpenRequest> waiting() {
    return List.copyOf(waiters);
  }

  List<FactoryInfo> describe() {
    return FactorySelection.describe(installed);
  }

  /** The selected factory may be draining or gone. */
  FactorySelection select(WorkerSpecification specification) {
    if (stopped) {
      throw UdfException.of(Kind.UNAVAILABLE, "The dispatcher manager has stopped.");
    }
    return selectUnchecked(specification);
  }

  boolean wins(InstalledFactory factory, WorkerSpecification specification) {
    return selectUnchecked(specification).winner().equals(Optional.of(factory));
  }

  private FactorySelection selectUnchecked(WorkerSpecification specification) {
    dropOverdue();
    return new FactorySelection(
        Stream.concat(installed.stream(), removed.stream().map(RemovedFactory::factory)).toList(),
        specification);
  }

  /**
   * Returns a selection whose winner can serve. Waits for one that is expected back, and for any
   * while the container starts. A draining one serves only a {@link Chains chain}.
   */
  FactorySelection await(OpenRequest request) {
    Duration limit = settings.get().returnTime();
    Duration end = now().plus(limit);
    Chains.Watch chain = chains.new Watch(request, settings.get().drainTime());
    Optional<InstalledFactory> missed = Optional.empty();
    while (true) {
      request.throwIfCancelled();
      FactorySelection selection = select(request.specification);
      State state = selection.winner().map(InstalledFactory::state).orElse(State.GONE);
      boolean isLeaving = selection.winner().isPresent() && state != State.INSTALLED;
      boolean isChain = isLeaving && chain.check(now());
      if (state == State.INSTALLED || (state == State.DRAINING && isChain)) {
        return selection;
      }
      if (isChain) {
        throw wouldStall(selection.winner().orElseThrow());
      }
      Optional<Duration> nextCheck = chain.nextCheck().filter(due -> isLeaving);
      if (containerStopping && nextCheck.isEmpty()) {
        throw UdfException.of(
            Kind.UNAVAILABLE, "The container is stopping, and takes no new sessions.");
      }
      missed = selection.winner().isPresent() ? selection.winner() : missed;
      boolean expected = selection.winner().isPresent() || containerStarting;
      if (!expected || end.compareTo(now()) <= 0) {
        throw missed.map(factory -> overdue(factory, limit)).orElseGet(selection::refusal);
      }
      List<Duration> changes = new ArrayList<>(List.of(end));
      removed.forEach(entry -> changes.add(entry.until()));
      nextCheck.ifPresent(changes::add);
      request.waitFor(selection.chosen());
      awaitChange(request, Collections.min(changes));
    }
  }

  @SuppressWarnings("WaitNotInLoop") // The loop is the caller's.
  private void awaitChange(OpenRequest waiter, Duration until) {
    waiters.add(waiter);
    Timeout alarm = timer.schedule(until.minus(now()), this::wake);
    try {
      lock.wait();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw UdfException.of(
          Kind.CANCELLED, "The wait for a dispatcher was cancelled by an interrupt.");
    } finally {
      alarm.cancel();
      waiters.remove(waiter);
    }
  }

  /** Wakes the threads that wait on the lock. Takes the lock. */
  void wake() {
    synchronized (lock) {
      lock.notifyAll();
    }
  }

  private void dropOverdue() {
    removed.removeIf(entry -> entry.until().compareTo(now()) <= 0);
  }

  private static boolean haveOneName(InstalledFactory one, InstalledFactory other) {
    return one.description().name().equals(other.description().name());
  }

  private static UdfException wouldStall(InstalledFactory factory) {
    return UdfException.of(
        Kind.UNAVAILABLE,
        "The dispatcher %s is being replaced. This caller cannot wait for that, since it holds a session that the replacement of another waits for. Close that session, and try again."
            .formatted(factory.description()));
  }

  private static UdfException overdue(InstalledFactory factory, Duration limit) {
    return UdfException.of(
        Kind.UNAVAILABLE,
        "The dispatcher %s was removed, and nothing that takes the specification has replaced it within %s. Start its bundle, or install another."
            .formatted(factory.description(), Words.duration(limit)));
  }
}
