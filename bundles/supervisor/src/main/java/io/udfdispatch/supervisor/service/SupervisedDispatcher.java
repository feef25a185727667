package io.udfdispatch.supervisor.service;

import io.udfdispatch.api.PoolStatus;
import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.spi.StreamListener;
import io.udfdispatch.spi.StreamOptions;
import io.udfdispatch.spi.WorkerDispatcher;
import io.udfdispatch.spi.WorkerStream;
import io.udfdispatch.supervisor.environment.Environment;
import io.udfdispatch.supervisor.pool.Pool;
import io.udfdispatch.supervisor.stream.PooledStream;
import io.udfdispatch.supervisor.worker.Worker;
import io.udfdispatch.support.Deadline;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The workers of one specification.
 *
 * <p>The pool keeps a worker from before its thread starts until that thread has cleaned up, and
 * adds none once closing has begun. So closing the pool waits for every worker that is starting or
 * stopping. Only then is the environment released, and last the connector.
 */
final class SupervisedDispatcher implements WorkerDispatcher {
  private static final Logger LOG = LoggerFactory.getLogger(SupervisedDispatcher.class);

  /**
   * The threads that read a worker's output end with its process, unless an orphaned child keeps
   * the pipe open.
   */
  private static final Duration THREADS_END = Duration.ofSeconds(1);

  private final Pool pool;
  private final Worker.Context context;
  private final Environment environment;
  private final Supplier<SupervisorSettings> settings;
  private final AtomicBoolean closing = new AtomicBoolean();
  private final CompletableFuture<@Nullable Void> closed = new CompletableFuture<>();

  SupervisedDispatcher(
      Pool pool,
      Worker.Context context,
      Environment environment,
      Supplier<SupervisorSettings> settings) {
    this.pool = pool;
    this.context = context;
    this.environment = environment;
    this.settings = settings;
  }

  @Override
  public WorkerStream open(StreamOptions options, StreamListener listener) {
    return PooledStream.open(pool, options, listener, context.timer());
  }

  @Override
  public void release(WorkerScope scope) {
    pool.release(scope);
  }

  @Override
  public Optional<PoolStatus> pool() {
    return Optional.of(pool.status());
  }

  @Override
  public String description() {
    return context.connector().description();
  }

  @Override
  public long maxQueuedBytes() {
    return context.connector().maxQueuedBytes();
  }

  CompletableFuture<?> closed() {
    return closed;
  }

  /** May be repeated, from any thread. Each call returns when all is gone. */
  @Override
  public void close() {
    handOver(Duration.ZERO);
  }

  @Override
  public void handOver(Duration keepFor) {
    if (!closing.compareAndSet(false, true)) {
      Deadline.after(settings.get().closeLimit()).await(closed);
      return;
    }
    try {
      Deadline.after(settings.get().workersEndLimit()).await(pool.close());
      Deadline.after(settings.get().cleanUpLimit()).await(environment.release(keepFor));
      context.connector().close();
    } finally {
      context
          .threads()
          .awaitEnd(THREADS_END)
          .forEach(name -> LOG.warn("The thread {} has not ended.", name));
      closed.complete(null);
    }
  }
}
