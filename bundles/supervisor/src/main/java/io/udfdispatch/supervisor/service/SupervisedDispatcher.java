package io.udfdispatch.supervisor.service;

import io.udfdispatch.api.PoolStatus;
import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.spi.StreamListener;
import io.udfdispatch.spi.StreamOptions;
import io.udfdispatch.spi.WorkerDispatcher;
import io.udfdispatch.spi.WorkerStream;
import io.udfdispatch.supervisor.environment.Environments;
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
 * <p>A worker is on its pool's books from before its thread starts until that thread has ended
 * everything, and none is added once closing has begun. So closing waits for every creation and
 * release under way, and only then gives up the environment and, last, the connector.
 */
final class SupervisedDispatcher implements WorkerDispatcher {
  private static final Logger LOG = LoggerFactory.getLogger(SupervisedDispatcher.class);

  /** A thread that only reads or reaps ends with its process, unless an orphan holds its pipe. */
  private static final Duration THREADS_END = Duration.ofSeconds(1);

  private final Pool pool;
  private final Worker.Kit kit;
  private final Environments.Use environment;
  private final Supplier<SupervisorSettings> settings;
  private final AtomicBoolean closing = new AtomicBoolean();
  private final CompletableFuture<@Nullable Void> closed = new CompletableFuture<>();

  SupervisedDispatcher(
      Pool pool,
      Worker.Kit kit,
      Environments.Use environment,
      Supplier<SupervisorSettings> settings) {
    this.pool = pool;
    this.kit = kit;
    this.environment = environment;
    this.settings = settings;
  }

  @Override
  public WorkerStream open(StreamOptions options, StreamListener listener) {
    return PooledStream.open(pool, options, listener, kit.timer());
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
    return kit.connector().description();
  }

  @Override
  public long maxQueuedBytes() {
    return kit.connector().maxQueuedBytes();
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
  public void handOver(Duration patience) {
    if (!closing.compareAndSet(false, true)) {
      Deadline.after(settings.get().closeLimit()).await(closed);
      return;
    }
    try {
      Deadline.after(settings.get().workersEndLimit()).await(pool.close());
      Deadline.after(settings.get().cleanUpLimit()).await(environment.release(patience));
      kit.connector().close();
    } finally {
      kit.threads()
          .awaitEnd(THREADS_END)
          .forEach(name -> LOG.warn("The thread {} has not ended.", name));
      closed.complete(null);
    }
  }
}
