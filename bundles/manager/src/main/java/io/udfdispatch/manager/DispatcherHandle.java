package io.udfdispatch.manager;

import static java.util.Objects.requireNonNull;

import io.udfdispatch.api.DispatcherInfo;
import io.udfdispatch.api.PoolStatus;
import io.udfdispatch.api.Snapshot;
import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.manager.selection.InstalledFactory;
import io.udfdispatch.spi.WorkerDispatcher;
import io.udfdispatch.support.Threads;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One dispatcher from its creation to its close. Both run on threads of their own, so a slow or
 * throwing factory holds up nobody but those who wait for this very dispatcher.
 */
final class DispatcherHandle {
  private static final Logger LOG = LoggerFactory.getLogger(DispatcherHandle.class);

  private final InstalledFactory factory;
  private final WorkerSpecification specification;
  private final Threads threads;
  private final Thread creator;
  private final CompletableFuture<WorkerDispatcher> created = new CompletableFuture<>();
  private final CompletableFuture<@Nullable Void> closed = new CompletableFuture<>();
  private final AtomicBoolean closing = new AtomicBoolean();
  private volatile String description = "";
  private volatile @Nullable Duration handOverTime;

  DispatcherHandle(InstalledFactory factory, WorkerSpecification specification, Threads threads) {
    this.factory = factory;
    this.specification = specification;
    this.threads = threads;
    creator = threads.start("create-" + factory.description().name(), this::create);
  }

  InstalledFactory factory() {
    return factory;
  }

  WorkerSpecification specification() {
    return specification;
  }

  DispatcherInfo info() {
    return new ManagerSnapshot.Info(factory.description(), specification, description);
  }

  CompletableFuture<WorkerDispatcher> created() {
    return created;
  }

  CompletableFuture<@Nullable Void> closed() {
    return closed;
  }

  /** Whether the factory has returned a dispatcher. */
  boolean exists() {
    return created.isDone() && !created.isCompletedExceptionally();
  }

  /** Runs foreign code. */
  void release(WorkerScope scope) {
    if (exists()) {
      guarded("release a scope", () -> created.join().release(scope));
    }
  }

  /** Runs foreign code. */
  Snapshot.Dispatcher describe(boolean draining) {
    AtomicReference<@Nullable PoolStatus> pool = new AtomicReference<>();
    if (exists()) {
      guarded("describe its pool", () -> created.join().pool().ifPresent(pool::set));
    }
    return new ManagerSnapshot.LiveDispatcher(
        factory.description(),
        specification,
        description,
        Optional.ofNullable(pool.get()),
        draining);
  }

  /** Makes {@link #close} call the dispatcher's {@code handOver} instead of its {@code close}. */
  void expectSuccessor(Duration keepFor) {
    handOverTime = keepFor;
  }

  /** Closes the dispatcher, now or as soon as its factory returns it. Returns at once. */
  void close() {
    if (closing.compareAndSet(false, true)) {
      creator.interrupt();
      var unused = created.whenComplete((dispatcher, failure) -> startClosing(dispatcher));
    }
  }

  private void create() {
    WorkerDispatcher dispatcher;
    try {
      dispatcher = factory.create(specification);
    } catch (Throwable e) {
      created.completeExceptionally(e);
      return;
    }
    guarded("describe itself", () -> description = requireNonNull(dispatcher.description()));
    created.complete(dispatcher);
  }

  private void startClosing(@Nullable WorkerDispatcher dispatcher) {
    threads.start(
        "close-" + factory.description().name(),
        () -> {
          Duration keepFor = handOverTime;
          if (dispatcher != null) {
            guarded(
                "close", keepFor == null ? dispatcher::close : () -> dispatcher.handOver(keepFor));
          }
          closed.complete(null);
        });
  }

  private void guarded(String purpose, Runnable call) {
    try {
      call.run();
    } catch (Throwable e) {
      LOG.warn("The dispatcher {} failed to {}.", factory.description(), purpose, e);
    }
  }
}
