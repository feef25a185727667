package io.udfdispatch.supervisor.worker;

import static java.util.Objects.requireNonNull;

import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.spi.BatchBuffer;
import io.udfdispatch.spi.EngineEvent;
import io.udfdispatch.spi.StreamListener;
import io.udfdispatch.spi.StreamOptions;
import io.udfdispatch.spi.WorkerEvent;
import io.udfdispatch.spi.WorkerStream;
import io.udfdispatch.supervisor.WorkerConnection;
import io.udfdispatch.support.Timer;
import io.udfdispatch.support.Timer.Timeout;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A stream on a supervised worker. It waits for the worker, passes events through, says what
 * happened to the process when the connection breaks, and stops the worker when it is closed.
 */
public final class SupervisedStream implements WorkerStream {
  /** A dying process closes its sockets a moment before its exit status can be had. */
  private static final Duration DIAGNOSIS = Duration.ofSeconds(1);

  private final Worker worker;
  private final StreamOptions options;
  private final StreamListener listener;
  private final Timer timer;
  private volatile @Nullable WorkerStream transport;
  private boolean closed;

  public SupervisedStream(
      Worker worker, StreamOptions options, StreamListener listener, Timer timer) {
    this.worker = worker;
    this.options = options;
    this.listener = listener;
    this.timer = timer;
  }

  /** Begins to wait for the worker. */
  public void start() {
    var unused = worker.ready().thenAccept(this::open).exceptionally(this::failedToOpen);
  }

  /** Fails the stream and stops its worker, whether or not the manager closes it. */
  public void abandon(UdfException reason) {
    if (!isClosed()) {
      listener.onFailure(reason);
      worker.stop(Ending.BROKEN);
    }
  }

  private synchronized boolean isClosed() {
    return closed;
  }

  private void open(WorkerConnection connection) {
    WorkerStream opened = connection.open(options, new Relay());
    boolean wanted;
    synchronized (this) {
      wanted = !closed;
      if (wanted) {
        transport = opened;
      }
    }
    if (wanted) {
      listener.onReady();
      var unused = worker.death().thenRun(listener::onWorkerGone);
    } else {
      opened.close(Ending.BROKEN);
    }
  }

  private @Nullable Void failedToOpen(Throwable thrown) {
    abandon(worker.explain(thrown));
    return null;
  }

  @Override
  public BatchBuffer allocate(int size) {
    return requireNonNull(transport).allocate(size);
  }

  @Override
  public void send(EngineEvent event) {
    requireNonNull(transport).send(event);
  }

  @Override
  public void request() {
    requireNonNull(transport).request();
  }

  @Override
  public String lastOutput() {
    return worker.lastOutput();
  }

  @Override
  public void close(Ending ending) {
    WorkerStream opened;
    synchronized (this) {
      closed = true;
      opened = transport;
    }
    try {
      if (opened != null) {
        opened.close(ending);
      }
    } finally {
      worker.stop(ending);
    }
  }

  private void diagnose(UdfException brokenConnection) {
    CompletableFuture<UdfException> verdict = worker.death().copy();
    Timeout timeout =
        timer.schedule(DIAGNOSIS, () -> verdict.complete(worker.explain(brokenConnection)));
    var unused =
        verdict.thenAccept(
            failure -> {
              timeout.cancel();
              listener.onFailure(failure);
            });
  }

  private final class Relay implements StreamListener {
    @Override
    public void onReady() {
      // Said by open, once the transport's stream is at hand.
    }

    @Override
    public void onEvent(WorkerEvent event) {
      listener.onEvent(event);
    }

    @Override
    public void onSent(int bytes) {
      listener.onSent(bytes);
    }

    @Override
    public void onWorkerGone() {
      listener.onWorkerGone();
    }

    @Override
    public void onEnd() {
      listener.onEnd();
    }

    @Override
    public void onFailure(UdfException failure) {
      // A transport cannot always tell a worker's limit from its death.
      boolean mayHaveDied = failure.kind() == Kind.TRANSPORT || failure.kind() == Kind.LIMIT;
      if (mayHaveDied && !isClosed()) {
        diagnose(failure);
      } else {
        listener.onFailure(failure);
      }
    }
  }
}
