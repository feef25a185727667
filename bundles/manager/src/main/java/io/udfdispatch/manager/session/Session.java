package io.udfdispatch.manager.session;

import static java.util.Objects.requireNonNull;

import io.udfdispatch.api.DispatcherInfo;
import io.udfdispatch.api.FactoryInfo;
import io.udfdispatch.api.Input;
import io.udfdispatch.api.InputBatch;
import io.udfdispatch.api.InputSource;
import io.udfdispatch.api.Outcome;
import io.udfdispatch.api.Udf;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.api.WorkerSession;
import io.udfdispatch.manager.session.SessionMachine.Phase;
import io.udfdispatch.spi.BatchBuffer;
import io.udfdispatch.spi.StreamListener;
import io.udfdispatch.spi.StreamOptions;
import io.udfdispatch.spi.WorkerDispatcher;
import io.udfdispatch.spi.WorkerStream;
import io.udfdispatch.support.Causes;
import io.udfdispatch.support.Deadline;
import io.udfdispatch.support.SizeAdvice;
import io.udfdispatch.support.Timer;
import io.udfdispatch.support.Words;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The caller's side of a session: opening it, pulling from it, and ending it. */
public final class Session implements WorkerSession {
  private static final Logger LOG = LoggerFactory.getLogger(Session.class);

  /** What {@link #close} allows beyond the cancel time-out, for a dispatcher that blocks. */
  private static final Duration CLOSE_MARGIN = Duration.ofSeconds(5);

  private record Options(
      WorkerScope scope, String function, int maxMessageBytes, boolean needsNewWorker)
      implements StreamOptions {}

  private final Udf udf;
  private final WorkerScope scope;
  private final SessionLimits limits;
  private final TrafficMeter meter;
  private final StreamCalls calls;
  private final OutputQueue output;
  private final SessionMachine machine;
  private final SessionMonitor monitor;
  private final CompletableFuture<@Nullable Void> released = new CompletableFuture<>();
  private final AtomicBoolean callerInside = new AtomicBoolean();
  private final AtomicReference<@Nullable Outcome> outcome = new AtomicReference<>();

  /**
   * Set to null on release, so that a caller who keeps the session does not keep its dispatcher's
   * classes loaded.
   */
  private volatile @Nullable DispatcherLease lease;

  private volatile DispatcherInfo dispatcher;

  private volatile boolean closed;
  private volatile long lastThreadId = Thread.currentThread().getId();

  /** Does nothing yet, so that its owner can record it, and so abort it, before it is opened. */
  public Session(
      Udf udf, WorkerScope scope, SessionLimits hostLimits, DispatcherLease lease, Timer timer) {
    this.udf = udf;
    this.scope = scope;
    this.limits = hostLimits.tunedBy(udf);
    this.lease = lease;
    dispatcher = lease.info();
    meter = lease.meter();
    calls = new StreamCalls(() -> openStream(true), this::dispatcherThrew, this::releaseLease);
    output = new OutputQueue(limits.inFlightBytes(), calls);
    machine = new SessionMachine(LimitHints.addTo(udf, limits), limits, calls, output);
    monitor = new SessionMonitor(machine, calls, udf.name(), limits, timer);
  }

  /**
   * Waits for the dispatcher and for a worker, and sends Init.
   *
   * @throws UdfException if the session ended before it had a worker; its lease is then released
   */
  public void open() {
    DispatcherLease held = requireNonNull(lease);
    CompletableFuture<WorkerDispatcher> creation = held.dispatcher();
    // Wakes the wait below.
    var unused = creation.whenComplete((created, failure) -> monitor.update(() -> {}));
    monitor.await(creation::isDone);
    dispatcher = held.info();
    calls.attach(openStream(false));
    monitor.await(machine::hasStarted);
    if (!hasStarted()) {
      close();
      throw failure();
    }
  }

  /** Returns null if the session has ended, or ends because the dispatcher throws. */
  private @Nullable WorkerStream openStream(boolean isRetry) {
    if (monitor.read(machine::phase) == Phase.ENDED) {
      return null;
    }
    try {
      WorkerDispatcher workers = requireNonNull(lease).dispatcher().join();
      StreamOptions options = new Options(scope, udf.name(), limits.messageBytes(), isRetry);
      StreamListener listener = new SessionListener(monitor, machine, calls, isRetry);
      long queueLimit = workers.maxQueuedBytes();
      monitor.update(() -> machine.limitInput(queueLimit));
      return requireNonNull(workers.open(options, listener), "open returned null");
    } catch (RuntimeException | Error e) {
      dispatcherThrew(Causes.ofFuture(e));
      return null;
    }
  }

  @Override
  public Optional<ByteBuffer> pull(InputSource input) {
    requireNonNull(input);
    enter();
    try {
      monitor.update(output::takeBackLent);
      boolean feeding = true;
      while (true) {
        boolean wantsRoom = feeding;
        monitor.await(() -> closed || !output.isEmpty() || (wantsRoom && machine.takesInput()));
        // The outcome is read first: once there is one, no more output can arrive.
        Optional<Outcome> ended = outcome();
        Optional<ByteBuffer> batch = monitor.update(output::lendNext);
        if (batch.isPresent()) {
          meter.countOutput(batch.get().remaining());
          return batch;
        }
        if (closed || ended.flatMap(Outcome::failure).isPresent()) {
          throw failure();
        }
        if (ended.isPresent()) {
          return Optional.empty();
        }
        if (feeding && monitor.read(machine::takesInput)) {
          feeding = feed(input);
        }
      }
    } finally {
      callerInside.set(false);
    }
  }

  /** Takes the next item from the input, and returns whether this pull may ask for another. */
  private boolean feed(InputSource input) {
    try {
      Input next = requireNonNull(input.next(), "The input source returned null.");
      if (next instanceof InputBatch batch) {
        send(batch);
        return true;
      }
      if (next.equals(Input.END)) {
        monitor.update(machine::finish);
      }
      return false;
    } catch (Throwable e) {
      String summary = "The input of " + udf.name() + " threw " + e;
      abort(UdfException.builder(Kind.INPUT, summary).cause(e).build());
      throw e;
    }
  }

  private void send(InputBatch batch) {
    int size = batch.size();
    if (size <= 0) {
      throw new IllegalArgumentException("A batch must have bytes, but its size is " + size + ".");
    }
    if (size > limits.messageBytes()) {
      abort(
          UdfException.of(
              Kind.LIMIT,
              "An input batch of %s for %s is over this host's limit of %s. %s"
                  .formatted(
                      Words.bytes(size),
                      udf.name(),
                      Words.bytes(limits.messageBytes()),
                      SizeAdvice.of("Send smaller batches", "maxMessageBytes", size))));
      return;
    }
    BatchBuffer buffer;
    try {
      buffer = requireNonNull(calls.allocate(size), "allocate returned null");
    } catch (RuntimeException e) {
      dispatcherThrew(e);
      return;
    }
    try {
      ByteBuffer target = buffer.bytes().slice();
      batch.writeTo(target);
      if (target.position() != size) {
        throw new IllegalStateException(
            "A batch declared " + size + " bytes but wrote " + target.position() + ".");
      }
    } catch (Throwable e) {
      monitor.update(() -> calls.release(buffer));
      throw e;
    }
    monitor.update(() -> machine.send(buffer, size));
    meter.countInput(size);
  }

  @Override
  public Optional<ByteBuffer> initData() {
    enter();
    try {
      monitor.await(() -> closed || machine.isInitialized());
      if (!monitor.read(machine::isInitialized)) {
        throw failure();
      }
      return monitor.read(machine::initData);
    } finally {
      callerInside.set(false);
    }
  }

  @Override
  public void cancel() {
    abort(cancellation("was cancelled"));
  }

  /** Cancels the session for a reason that becomes its failure, unless it has one already. */
  public void abort(UdfException reason) {
    monitor.update(() -> machine.abort(reason));
  }

  @Override
  public Optional<Outcome> outcome() {
    return monitor.read(machine::outcome).map(this::withLastOutput);
  }

  /**
   * The worker's last output comes from the dispatcher, so it is added outside the lock, and only
   * once.
   */
  private Outcome withLastOutput(Outcome bare) {
    if (outcome.get() == null) {
      outcome.compareAndSet(null, withLastOutputSoFar(bare));
    }
    return requireNonNull(outcome.get());
  }

  private Outcome withLastOutputSoFar(Outcome bare) {
    return new SessionOutcome(
        bare.failure().map(calls::withLastOutput), bare.finishData(), bare.metrics());
  }

  @Override
  public DispatcherInfo dispatcher() {
    return dispatcher;
  }

  @Override
  public void close() {
    shut(cancellation("was closed before it finished"));
    monitor.update(output::endLoan);
    if (Deadline.after(limits.cancelTimeout().plus(CLOSE_MARGIN)).await(released)) {
      // The outcome reads the worker's last output from the stream, which is then no longer needed.
      outcome().ifPresent(known -> calls.detach());
    }
  }

  /** Ends a session that nobody can close any more, without waiting. */
  void abandon() {
    if (monitor.read(machine::phase) != Phase.ENDED) {
      LOG.warn(
          "A session of {} in the scope {} was never closed, and is cancelled now. Open sessions in try-with-resources.",
          udf.name(),
          scope);
    }
    shut(cancellation("was dropped by its caller without being closed"));
    monitor.update(output::abandonLoan);
  }

  private void shut(UdfException reason) {
    monitor.update(
        () -> {
          closed = true;
          machine.abort(reason);
          output.clear();
        });
  }

  /** Whether it has had a worker. */
  public boolean hasStarted() {
    return monitor.read(machine::hasStarted);
  }

  /** The thread that last read from it, or else opened it. */
  public long lastThreadId() {
    return lastThreadId;
  }

  /** A number for {@link #isUnusedSince}. */
  public long useCount() {
    return monitor.waitCount();
  }

  /** Whether its caller has neither called it nor waited in it since that count was read. */
  public boolean isUnusedSince(long useCount) {
    return monitor.hasNoWaitSince(useCount);
  }

  /** Completes once the stream is closed and the lease released. */
  public Future<?> released() {
    return released;
  }

  private void enter() {
    if (!callerInside.compareAndSet(false, true)) {
      throw new IllegalStateException("Another call is already reading from this session.");
    }
    lastThreadId = Thread.currentThread().getId();
  }

  /** A copy for each throw, so that its stack trace is the caller's. */
  private UdfException failure() {
    return outcome()
        .flatMap(Outcome::failure)
        .or(() -> monitor.read(machine::failure).map(calls::withLastOutput))
        .map(failure -> failure.toBuilder().build())
        .orElseGet(() -> cancellation("is closed"));
  }

  private UdfException cancellation(String what) {
    return UdfException.of(Kind.CANCELLED, "The session of " + udf.name() + " " + what + ".");
  }

  private void dispatcherThrew(Throwable thrown) {
    FactoryInfo factory = dispatcher.factory();
    String summary =
        "The dispatcher %s %s threw %s".formatted(factory.name(), factory.version(), thrown);
    UdfException failure =
        thrown instanceof UdfException deliberate
            ? deliberate
            : UdfException.builder(Kind.DISPATCHER, summary).cause(thrown).build();
    monitor.update(() -> machine.fail(failure));
  }

  private void releaseLease() {
    Outcome bare = monitor.read(machine::outcome).orElseThrow();
    if (bare.failure().filter(StreamCalls::lacksLastOutput).isEmpty()) {
      calls.detach();
    }
    try {
      requireNonNull(lease).release(withLastOutputSoFar(bare));
    } finally {
      lease = null;
      released.complete(null);
    }
  }
}
