package io.udfdispatch.manager;

import io.udfdispatch.api.ActivityListener;
import io.udfdispatch.api.DispatcherInfo;
import io.udfdispatch.api.FactoryInfo;
import io.udfdispatch.api.Snapshot;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.manager.selection.FactoryDescription;
import io.udfdispatch.manager.session.TrafficMeter;
import io.udfdispatch.spi.DispatcherFactory;
import io.udfdispatch.support.Timer;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Version;

/** One call of {@code open}, which may try several dispatchers. Thread-safe. */
final class OpenRequest {
  private record End(
      WorkerSpecification specification,
      WorkerScope scope,
      String function,
      Optional<FactoryInfo> factory,
      Duration waited,
      Duration duration,
      Optional<UdfException> failure,
      Map<String, String> metrics)
      implements ActivityListener.SessionEnd {}

  /** Stands in for the factory while the container starts, and none takes the specification yet. */
  private static final FactoryInfo NO_FACTORY =
      new FactoryDescription(Map.of(DispatcherFactory.NAME, "(none yet)"), Version.emptyVersion);

  final long id;
  final WorkerSpecification specification;
  final WorkerScope scope;
  final String function;
  final long threadId = Thread.currentThread().getId();
  private final Timer timer;
  private final Duration began;
  private volatile Optional<FactoryInfo> factory = Optional.empty();
  private volatile FactoryInfo awaited = NO_FACTORY;
  private volatile @Nullable Duration waited;
  private volatile @Nullable String cancelReason;

  OpenRequest(
      long id, WorkerSpecification specification, WorkerScope scope, String function, Timer timer) {
    this.id = id;
    this.specification = Objects.requireNonNull(specification);
    this.scope = Objects.requireNonNull(scope);
    this.function = function;
    this.timer = timer;
    began = timer.now();
  }

  /**
   * Notes that the call waits for this factory's replacement, or for any factory if that is empty.
   */
  void waitFor(Optional<FactoryInfo> expected) {
    awaited = expected.orElse(NO_FACTORY);
  }

  /** How it is listed while it waits for a factory. */
  Snapshot.Session describeWait() {
    return describe(new ManagerSnapshot.Info(awaited, specification, ""), true, new TrafficMeter());
  }

  Snapshot.Session describe(DispatcherInfo dispatcher, boolean isWaiting, TrafficMeter meter) {
    return new ManagerSnapshot.OpenSession(
        id, scope, function, dispatcher, isWaiting, age(), meter.read());
  }

  /** Keeps the call from getting another dispatcher. */
  void cancel(String reason) {
    cancelReason = reason;
  }

  void throwIfCancelled() {
    String reason = cancelReason;
    if (reason != null) {
      throw failure(Kind.CANCELLED, reason);
    }
  }

  UdfException failure(Kind kind, String reason) {
    return UdfException.of(kind, "The session of " + function + " was cancelled: " + reason + ".");
  }

  void useFactory(FactoryInfo chosen) {
    factory = Optional.of(chosen);
  }

  void gotWorker() {
    waited = age();
  }

  private Duration age() {
    return timer.now().minus(began);
  }

  ActivityListener.SessionEnd end(Optional<UdfException> failure, Map<String, String> metrics) {
    Duration duration = age();
    return new End(
        specification,
        scope,
        function,
        factory,
        Objects.requireNonNullElse(waited, duration),
        duration,
        failure,
        metrics);
  }
}
