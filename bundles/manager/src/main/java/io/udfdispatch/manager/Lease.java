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

  // The rest is guarded by the manager's lock.

  /** Whether its caller needs a further session to finish this one. */
  boolean chainHead;

  /** Empty unless it was open when its factory began to drain. */
  Optional<Duration> drainEnd = Optional.empty();

  /** Empty unless it was opened on a dispatcher that was draining already. */
  Optional<Duration> joinedDrainAt = Optional.empty();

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
    return request.describe(info(), !session.hasStarted(), meter);
  }
}
