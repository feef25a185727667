package io.udfdispatch.manager;

import io.udfdispatch.api.DispatcherInfo;
import io.udfdispatch.api.Outcome;
import io.udfdispatch.api.Snapshot;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.manager.session.DispatcherLease;
import io.udfdispatch.manager.session.Session;
import io.udfdispatch.manager.session.TrafficMeter;
import io.udfdispatch.spi.WorkerDispatcher;
import io.udfdispatch.support.Timer;
import io.udfdispatch.support.Timer.Timeout;
import io.udfdispatch.support.Words;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Function;

/** One open session on the manager's books. */
final class Lease implements DispatcherLease {
  /** What a new version gets to make its first dispatcher, while the old one could serve. */
  private static final Duration AUDITION = Duration.ofSeconds(10);

  final Attempt attempt;
  final WorkerScope scope;
  final DispatcherHandle handle;
  final Session session;
  private final TrafficMeter meter;
  private final BiConsumer<Lease, Outcome> onRelease;

  /** For the thread that opens the session. */
  private Timeout audition = Timeout.NONE;

  // Guarded by the manager's lock.
  private boolean chainHead;
  private Optional<Duration> drainEnd = Optional.empty();
  private Optional<Duration> joinedDrainAt = Optional.empty();

  Lease(
      Attempt attempt,
      DispatcherHandle handle,
      TrafficMeter meter,
      Function<DispatcherLease, Session> newSession,
      BiConsumer<Lease, Outcome> onRelease) {

    this.attempt = attempt;
    this.handle = handle;
    this.meter = meter;
    this.onRelease = onRelease;
    scope = attempt.scope;
    session = newSession.apply(this);
  }

  /** Has the session fail if the factory is slow to make its dispatcher. */
  void audition(Timer timer) {
    audition = timer.schedule(AUDITION, this::abortIfUncreated);
  }

  void drainUntil(Duration end) {
    drainEnd = Optional.of(end);
  }

  /** Empty unless it was open when its factory began to drain. */
  Optional<Duration> drainEnd() {
    return drainEnd;
  }

  /** Its caller needs a further session to finish this one. */
  void markAsChainHead() {
    chainHead = true;
  }

  boolean isChainHead() {
    return chainHead;
  }

  /** It was opened on a dispatcher that was draining already. */
  void joinDrain(Duration now) {
    joinedDrainAt = Optional.of(now);
  }

  Optional<Duration> joinedDrainAt() {
    return joinedDrainAt;
  }

  /** Like {@link Session#open}. */
  void open() {
    try {
      session.open();
      attempt.gotWorker();
    } finally {
      audition.cancel();
    }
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
  public TrafficMeter meter() {
    return meter;
  }

  @Override
  public void release(Outcome outcome) {
    onRelease.accept(this, outcome);
  }

  private void abortIfUncreated() {
    if (!handle.created().isDone()) {
      abort(
          Kind.DISPATCHER,
          "%s has made no dispatcher in %s"
              .formatted(handle.factory().description(), Words.duration(AUDITION)));
    }
  }

  void abort(Kind kind, String reason) {
    session.abort(attempt.failure(kind, reason));
  }

  /** Takes the session's lock. */
  Snapshot.Session describe() {
    return new ManagerSnapshot.OpenSession(
        attempt.id,
        scope,
        attempt.function,
        info(),
        !session.hasStarted(),
        attempt.age(),
        meter.read());
  }
}
