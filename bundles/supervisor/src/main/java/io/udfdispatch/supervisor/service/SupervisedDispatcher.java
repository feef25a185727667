package io.udfdispatch.supervisor.service;

import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.spi.StreamListener;
import io.udfdispatch.spi.StreamOptions;
import io.udfdispatch.spi.WorkerDispatcher;
import io.udfdispatch.spi.WorkerStream;
import io.udfdispatch.supervisor.WorkerConnector;
import io.udfdispatch.supervisor.environment.Environments;
import io.udfdispatch.supervisor.worker.SupervisedStream;
import io.udfdispatch.supervisor.worker.Worker;
import io.udfdispatch.support.Deadline;
import io.udfdispatch.support.Threads;
import io.udfdispatch.support.Timer;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The workers of one specification: one for each stream.
 *
 * <p>A worker is on the books from before its thread starts until that thread has ended everything,
 * and none is added once closing has begun. So closing waits for every creation and release under
 * way, and only then gives up the environment and, last, the connector.
 */
final class SupervisedDispatcher implements WorkerDispatcher {
  private static final Logger LOG = LoggerFactory.getLogger(SupervisedDispatcher.class);

  /** A thread that only reads or reaps ends with its process, unless an orphan holds its pipe. */
  private static final Duration THREADS_END = Duration.ofSeconds(1);

  private final Threads threads = new Threads("supervisor");
  private final Worker.Kit kit;
  private final Environments.Claim environment;
  private final Supplier<SupervisorSettings> settings;
  private final Map<SupervisedStream, Thread> workers = new HashMap<>();
  private final CompletableFuture<@Nullable Void> closed = new CompletableFuture<>();
  private boolean closing;

  SupervisedDispatcher(
      WorkerSpecification specification,
      WorkerConnector connector,
      Environments.Claim environment,
      Supplier<SupervisorSettings> settings,
      Timer timer) {
    this.environment = environment;
    this.settings = settings;
    kit = new Worker.Kit(specification, connector, environment::prepare, threads, timer);
  }

  @Override
  public WorkerStream open(StreamOptions options, StreamListener listener) {
    Worker worker = new Worker(kit, settings.get().workerLimits(), options);
    SupervisedStream stream = new SupervisedStream(worker, options, listener, kit.timer());
    synchronized (this) {
      if (closing) {
        throw closingFailure();
      }
      workers.put(stream, threads.start("worker-" + worker.shortId(), () -> run(worker, stream)));
    }
    stream.start();
    return stream;
  }

  private void run(Worker worker, SupervisedStream stream) {
    try {
      worker.run();
    } finally {
      synchronized (this) {
        workers.remove(stream);
      }
    }
  }

  @Override
  public String description() {
    return kit.connector().description();
  }

  CompletableFuture<?> closed() {
    return closed;
  }

  /** May be repeated, from any thread. Each call returns when all is gone. */
  @Override
  public void close() {
    Map<SupervisedStream, Thread> remaining = beginClosing();
    if (remaining == null) {
      Deadline.after(settings.get().closeLimit()).await(closed);
      return;
    }
    try {
      remaining.keySet().forEach(stream -> stream.abandon(closingFailure()));
      Deadline workersEnd = Deadline.after(settings.get().workersEndLimit());
      remaining.values().forEach(workersEnd::join);
      Deadline.after(settings.get().cleanUpLimit()).await(environment.release());
      kit.connector().close();
    } finally {
      threads.awaitEnd(THREADS_END).forEach(name -> LOG.warn("The thread {} has not ended.", name));
      closed.complete(null);
    }
  }

  /** Returns the workers to end, or null if another call is ending them. */
  private synchronized @Nullable Map<SupervisedStream, Thread> beginClosing() {
    if (closing) {
      return null;
    }
    closing = true;
    return Map.copyOf(workers);
  }

  private static UdfException closingFailure() {
    return UdfException.of(Kind.UNAVAILABLE, "The worker's dispatcher was closed.");
  }
}
