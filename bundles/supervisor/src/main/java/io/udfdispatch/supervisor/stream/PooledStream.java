package io.udfdispatch.supervisor.stream;

import static java.util.Objects.requireNonNull;

import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.spi.BatchBuffer;
import io.udfdispatch.spi.EngineEvent;
import io.udfdispatch.spi.ForwardingListener;
import io.udfdispatch.spi.StaleWorkerException;
import io.udfdispatch.spi.StreamListener;
import io.udfdispatch.spi.StreamOptions;
import io.udfdispatch.spi.WorkerEvent;
import io.udfdispatch.spi.WorkerStream;
import io.udfdispatch.supervisor.WorkerConnection;
import io.udfdispatch.supervisor.pool.Claim;
import io.udfdispatch.supervisor.pool.Pool;
import io.udfdispatch.supervisor.process.ChildProcess;
import io.udfdispatch.supervisor.worker.Worker;
import io.udfdispatch.support.SerialQueue;
import io.udfdispatch.support.Timer;
import io.udfdispatch.support.Timer.Timeout;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A stream on one worker of a pool. It waits for the worker, says what happened to the process when
 * the connection breaks, and gives the worker back when it is closed.
 *
 * <p>Events pass straight through, with no lock or queue: the manager sends them one at a time, and
 * only between {@link StreamListener#onReady} and {@link #close}.
 */
public final class PooledStream implements WorkerStream {
  /** A dying process closes its sockets a moment before its exit status is known. */
  private static final Duration EXIT_WAIT = Duration.ofSeconds(1);

  /** The exit of a process is reported only after its last output has been read. */
  private static final Duration EXIT_REPORT_WAIT = Duration.ofSeconds(5);

  /** The failures that a worker which died or hung while it was idle would cause. */
  private static final Set<Kind> LOST_WORKER =
      Set.of(Kind.WORKER_DIED, Kind.TRANSPORT, Kind.TIMEOUT);

  /** A worker's process, and how much it had printed for earlier sessions. */
  private record Output(ChildProcess process, long earlierLines) {}

  private final Pool pool;
  private final StreamOptions options;
  private final StreamListener listener;
  private final Timer timer;
  private final Claim claim;

  /** Keeps the opening of the transport's stream and the close from overlapping. */
  private final SerialQueue openAndClose = new SerialQueue();

  private final CompletableFuture<UdfException> death = new CompletableFuture<>();
  private volatile @Nullable WorkerStream transport;
  private volatile @Nullable Output output;
  private volatile boolean closed;

  /** Whether the worker was running before this stream, and has not answered on it yet. */
  private volatile boolean mayBeStale;

  private PooledStream(Pool pool, StreamOptions options, StreamListener listener, Timer timer) {
    this.pool = pool;
    this.options = options;
    this.listener = listener;
    this.timer = timer;
    claim = new Claim(pool, options, new ClaimListener());
  }

  /** Returns a stream that has begun to wait for a worker. */
  public static WorkerStream open(
      Pool pool, StreamOptions options, StreamListener listener, Timer timer) {
    PooledStream stream = new PooledStream(pool, options, listener, timer);
    pool.request(stream.claim);
    return stream;
  }

  @Override
  public BatchBuffer allocate(int size) {
    return requireNonNull(transport).allocate(size);
  }

  @Override
  public void send(EngineEvent event) {
    failIfThrows(() -> requireNonNull(transport).send(event));
  }

  @Override
  public void request() {
    failIfThrows(() -> requireNonNull(transport).request());
  }

  @Override
  public void printStack() {
    Output source = output;
    if (source != null) {
      source.process().askForStack();
    }
  }

  @Override
  public String lastOutput() {
    Output source = output;
    return source == null ? "" : source.process().lastOutput(source.earlierLines());
  }

  @Override
  public void close(Ending ending) {
    unlessClosed(
        () -> {
          closed = true;
          // The output is set just before the worker is first used.
          Ending workerState = output == null ? Ending.CLEAN : Ending.BROKEN;
          try {
            WorkerStream opened = transport;
            if (opened != null) {
              opened.close(ending);
              workerState = ending;
            }
          } finally {
            pool.release(claim, workerState);
          }
        });
  }

  private void unlessClosed(Runnable call) {
    openAndClose.add(
        () -> {
          if (!closed) {
            failIfThrows(call);
          }
        });
    openAndClose.drain();
  }

  /** What the transport throws is treated like a failure that it reports. */
  private void failIfThrows(Runnable call) {
    try {
      call.run();
    } catch (UdfException e) {
      fail(e);
    } catch (RuntimeException | Error e) {
      String summary = "The dispatcher's stream for " + options.function() + " threw " + e;
      fail(UdfException.builder(Kind.DISPATCHER, summary).cause(e).build());
    }
  }

  private void fail(UdfException failure) {
    listener.onFailure(
        markIfStale(
            failure.lastOutput().isEmpty()
                ? failure.toBuilder().lastOutput(lastOutput()).build()
                : failure));
  }

  /** Lets the manager retry. A check before the worker's use would miss a death just after it. */
  private UdfException markIfStale(UdfException failure) {
    return mayBeStale && LOST_WORKER.contains(failure.kind())
        ? failure.toBuilder().cause(new StaleWorkerException(failure.getCause())).build()
        : failure;
  }

  /** Fails with the worker's death if that is reported soon, and else with the given failure. */
  private void diagnose(UdfException brokenConnection) {
    CompletableFuture<UdfException> cause = death.copy();
    Timeout ifAlive =
        timer.schedule(
            EXIT_WAIT,
            () -> {
              Output source = output;
              if (source == null || source.process().isAlive()) {
                cause.complete(brokenConnection);
              }
            });
    Timeout anyway = timer.schedule(EXIT_REPORT_WAIT, () -> cause.complete(brokenConnection));
    var unused =
        cause.thenAccept(
            failure -> {
              ifAlive.cancel();
              anyway.cancel();
              fail(failure);
            });
  }

  private final class ClaimListener implements Claim.Listener {
    @Override
    public void onWorker(Worker worker, WorkerConnection connection, boolean warm) {
      unlessClosed(
          () -> {
            ChildProcess process = worker.process().orElseThrow();
            output = new Output(process, warm ? process.linesPrinted() : 0);
            mayBeStale = warm;
            transport = connection.open(options, new TransportListener());
          });
      // Not from inside the queue, where it would delay a close, and so the worker's reuse.
      if (transport != null && !closed) {
        listener.onReady();
        var unused = death.thenRun(listener::onWorkerGone);
      }
    }

    @Override
    public void onDeath(UdfException failure) {
      death.complete(failure);
    }

    @Override
    public void onRefusal(UdfException failure) {
      listener.onFailure(failure);
    }
  }

  private final class TransportListener implements ForwardingListener {
    @Override
    public StreamListener delegate() {
      return listener;
    }

    @Override
    public void onReady() {
      // onWorker reports this, once the transport has returned its stream.
    }

    @Override
    public void onEvent(WorkerEvent event) {
      if (event instanceof WorkerEvent.Data) {
        listener.onEvent(event);
        return;
      }
      mayBeStale = false;
      Optional<RetirementRequest> request = RetirementRequest.in(event);
      // The pool is told first, because the caller may open its next session as soon as it sees
      // this one end.
      request.ifPresent(asked -> pool.retireWorkerOf(claim, asked.reason()));
      listener.onEvent(request.map(RetirementRequest::terminator).orElse(event));
    }

    @Override
    public void onFailure(UdfException failure) {
      // A transport cannot always tell a worker's limit from its death.
      boolean mayHaveDied = failure.kind() == Kind.TRANSPORT || failure.kind() == Kind.LIMIT;
      if (mayHaveDied && !closed) {
        diagnose(failure);
      } else {
        listener.onFailure(markIfStale(failure));
      }
    }
  }
}
