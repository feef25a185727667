package io.udfdispatch.conformance.process;

import static java.util.Objects.requireNonNull;

import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.conformance.wire.Launcher;
import io.udfdispatch.conformance.wire.RunningWorker;
import io.udfdispatch.conformance.wire.Wire;
import io.udfdispatch.spi.StreamListener;
import io.udfdispatch.spi.StreamOptions;
import io.udfdispatch.spi.WorkerDispatcher;
import io.udfdispatch.spi.WorkerEvent;
import io.udfdispatch.spi.WorkerStream;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** One of the supervisor's processes, held through a stream that stays open. */
public final class SupervisedWorker implements RunningWorker, StreamOptions {
  private final String function;
  private final WorkerScope scope;
  private final CompletableFuture<Wire> ready = new CompletableFuture<>();
  private final CompletableFuture<UdfException> exit = new CompletableFuture<>();
  private volatile @Nullable Attachment attachment;
  private @Nullable WorkerStream lease;

  private record Attachment(Wire wire, StreamListener supervisor) {}

  private SupervisedWorker(String function, WorkerScope scope) {
    this.function = function;
    this.scope = scope;
  }

  /**
   * Has the supervisor start each worker. The environment is prepared once for them all. The
   * dispatcher's connections must all be {@link WireConnection}s.
   */
  public static Launcher launcher(WorkerDispatcher dispatcher, String function) {
    AtomicInteger launched = new AtomicInteger();
    return () -> {
      // Rules make workers exit, and within one scope each exit would delay the next start.
      WorkerScope scope = WorkerScope.named("check-" + launched.incrementAndGet());
      SupervisedWorker worker = new SupervisedWorker(function, scope);
      worker.start(dispatcher);
      return worker;
    };
  }

  private void start(WorkerDispatcher dispatcher) throws InterruptedException {
    lease = dispatcher.open(this, new Listener());
    // The supervisor bounds the environment's commands and the start.
    try {
      CompletableFuture.anyOf(ready, exit).get();
    } catch (ExecutionException e) {
      throw new IllegalStateException(e);
    } finally {
      if (!ready.isDone()) {
        close();
      }
    }
    if (!ready.isDone()) {
      throw exit.join();
    }
  }

  void attach(Wire wire, StreamListener supervisor) {
    attachment = new Attachment(wire, supervisor);
  }

  @Override
  public Wire wire() {
    return ready.join();
  }

  @Override
  public CompletableFuture<UdfException> exit() {
    return exit;
  }

  @Override
  public String lastOutput() {
    return requireNonNull(lease).lastOutput();
  }

  @Override
  public void close() {
    // The worker may not obey Shutdown, which is one of the rules, so it gets a signal.
    requireNonNull(lease).close(WorkerStream.Ending.BROKEN);
  }

  @Override
  public WorkerScope scope() {
    return scope;
  }

  @Override
  public String function() {
    return function;
  }

  @Override
  public int maxMessageBytes() {
    return Wire.MAX_MESSAGE_BYTES;
  }

  private final class Listener implements StreamListener {
    @Override
    public void onReady() {
      ready.complete(requireNonNull(attachment).wire());
    }

    /** The supervisor answers a broken transport with what became of the process. */
    @Override
    public void onWorkerGone() {
      requireNonNull(attachment)
          .supervisor()
          .onFailure(UdfException.of(Kind.TRANSPORT, "The worker is gone."));
    }

    @Override
    public void onFailure(UdfException failure) {
      exit.complete(failure);
    }

    @Override
    public void onEvent(WorkerEvent event) {
      // A lease carries nothing.
    }

    @Override
    public void onSent(int bytes) {
      // A lease carries nothing.
    }

    @Override
    public void onEnd() {
      // Only this side ends a lease.
    }
  }
}
