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

/** The manager's record of one open session, and of the dispatcher that it keeps open. */
final class Lease implements DispatcherLease {
  /**
   * How long a new version may take to make its first dispatcher, if the old version could serve
   * instead.
   */
  private static final Duration CREATION_LIMIT = Duration.ofSeconds(10);

  final OpenRequest request;
  final WorkerScope scope;
  final DispatcherHandle handle;
  final Session session;
  private final TrafficMeter meter;
  private final BiConsumer<Lease, Outcome> onRelease;

  /** For the thread that opens the session. */
  private Timeout creationTimeout = Timeout.NONE;

  // Guarded by the manager's lock.
  private boolean chainHead;
  private Optional<Duration> drainEnd = Optional.empty();
  private Optional<Duration> joinedDrainAt = Optional.empty();

  Lease(
      OpenRequest request,
      DispatcherHandle handle,
      TrafficMeter meter,
      Function<DispatcherLease, Session> newSession,
      BiConsumer<Lease, Outcome> onRelease) {

    this.request = request;
    this.handle = handle;
    this.meter = meter;
    this.onRelease = onRelease;
    scope = request.scope;
    session = newSession.apply(this);
  }

  /** Makes the session fail if the factory is slow to make its dispatcher. */
  void limitCreationTime(Timer timer) {
    creationTimeout = timer.schedule(CREATION_LIMIT, this::abortIfUncreated);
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
      request.gotWorker();
    } finally {
      creationTimeout.cancel();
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
              .formatted(handle.factory().description(), Words.duration(CREATION_LIMIT)));
    }
  }

  void abort(Kind kind, String reason) {
    session.abort(request.failure(kind, reason));
  }

  /** Takes the session's lock. */
  Snapshot.Session describe() {
    return new ManagerSnapshot.OpenSession(
        request.id,
        scope,
        request.function,
        info(),
        !session.hasStarted(),
        request.age(),
        meter.read());
  }
}
