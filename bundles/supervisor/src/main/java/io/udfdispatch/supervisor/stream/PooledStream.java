package io.udfdispatch.supervisor.stream;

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
import io.udfdispatch.supervisor.pool.Claim;
import io.udfdispatch.supervisor.pool.Pool;
import io.udfdispatch.supervisor.process.ChildProcess;
import io.udfdispatch.supervisor.worker.Worker;
import io.udfdispatch.support.SerialQueue;
import io.udfdispatch.support.Timer;
import io.udfdispatch.support.Timer.Timeout;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A stream on one worker. It waits for the worker, passes events through, says what happened to the
 * process when the connection breaks, and gives the worker back when it is closed. Thread-safe: the
 * transport gets its calls one at a time, and none after its close.
 */
final class PooledStream implements WorkerStream {
  /** A dying process closes its sockets a moment before its exit status can be had. */
  private static final Duration DIAGNOSIS = Duration.ofSeconds(1);

  /** The report of a process that has ended waits for its last output. */
  private static final Duration OBITUARY = Duration.ofSeconds(5);

  /** A worker's process, and how much it had printed for earlier sessions. */
  private record Output(ChildProcess process, long earlierLines) {}

  private final Pool pool;
  private final StreamOptions options;
  private final StreamListener listener;
  private final Timer timer;
  private final Claim claim;
  private final SerialQueue calls = new SerialQueue();
  private final CompletableFuture<UdfException> death = new CompletableFuture<>();
  private volatile @Nullable WorkerStream transport;
  private volatile @Nullable Output output;
  private volatile boolean warm;
  private volatile boolean closed;

  PooledStream(
      Pool pool,
      StreamOptions options,
      boolean needsNewWorker,
      StreamListener listener,
      Timer timer) {
    this.pool = pool;
    this.options = options;
    this.listener = listener;
    this.timer = timer;
    claim = new Claim(pool, options, needsNewWorker, new Holder());
  }

  /** Begins to wait for a worker. */
  void start() {
    pool.request(claim);
    if (closed) {
      // The close came first, and found nothing to release.
      pool.release(claim, Ending.CLEAN);
    }
  }

  /** Whether its worker was ready before the stream asked for one. */
  boolean isWarm() {
    return warm;
  }

  @Override
  public BatchBuffer allocate(int size) {
    return requireNonNull(transport).allocate(size);
  }

  @Override
  public void send(EngineEvent event) {
    calls.add(
        () -> {
          if (!closed) {
            guarded(() -> requireNonNull(transport).send(event));
          } else if (event instanceof EngineEvent.Data data) {
            data.batch().release();
          }
        });
    calls.drain();
  }

  @Override
  public void request() {
    serially(() -> requireNonNull(transport).request());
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
    serially(
        () -> {
          closed = true;
          // Until it has a worker's output, it has not touched the worker.
          Ending left = output == null ? Ending.CLEAN : Ending.BROKEN;
          try {
            WorkerStream opened = transport;
            if (opened != null) {
              opened.close(ending);
              left = ending;
            }
          } finally {
            pool.release(claim, left);
          }
        });
  }

  private void serially(Runnable call) {
    calls.add(
        () -> {
          if (!closed) {
            guarded(call);
          }
        });
    calls.drain();
  }

  /** The thread that makes a call may not be the one that asked for it. */
  private void guarded(Runnable call) {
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
        failure.lastOutput().isEmpty()
            ? failure.toBuilder().lastOutput(lastOutput()).build()
            : failure);
  }

  private void diagnose(UdfException brokenConnection) {
    CompletableFuture<UdfException> verdict = death.copy();
    Timeout ifAlive =
        timer.schedule(
            DIAGNOSIS,
            () -> {
              Output source = output;
              if (source == null || source.process().isAlive()) {
                verdict.complete(brokenConnection);
              }
            });
    Timeout anyway = timer.schedule(OBITUARY, () -> verdict.complete(brokenConnection));
    var unused =
        verdict.thenAccept(
            failure -> {
              ifAlive.cancel();
              anyway.cancel();
              fail(failure);
            });
  }

  private final class Holder implements Claim.Holder {
    @Override
    public void onWorker(Worker worker, WorkerConnection connection, boolean wasReady) {
      serially(
          () -> {
            ChildProcess process = worker.process().orElseThrow();
            output = new Output(process, wasReady ? process.linesPrinted() : 0);
            warm = wasReady;
            transport = connection.open(options, new Relay());
          });
      // Not from inside the queue, where it would hold up a close and so the worker's reuse.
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

  private final class Relay implements StreamListener {
    @Override
    public void onReady() {
      // Said by the holder, once the transport's stream is at hand.
    }

    @Override
    public void onEvent(WorkerEvent event) {
      Optional<RetirementRequest> request = RetirementRequest.in(event);
      // The pool is told first, because the caller may open its next session as soon as it sees
      // this one end.
      request.ifPresent(asked -> pool.retireWorkerOf(claim, asked.reason()));
      listener.onEvent(request.map(RetirementRequest::terminator).orElse(event));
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
      if (mayHaveDied && !closed) {
        diagnose(failure);
      } else {
        listener.onFailure(failure);
      }
    }
  }
}
