package io.udfdispatch.process.pipes;

import io.udfdispatch.supervisor.WorkerConnection;
import io.udfdispatch.supervisor.WorkerConnector;
import io.udfdispatch.supervisor.WorkerSite;
import io.udfdispatch.support.Threads;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Talks to each of a dispatcher's workers in frames. */
public final class PipeConnector implements WorkerConnector {
  private static final Logger LOG = LoggerFactory.getLogger(PipeConnector.class);

  /** The threads end with their process, unless an orphan holds its pipes. */
  private static final Duration THREADS_END = Duration.ofSeconds(5);

  /** Credit keeps the worker busy. A longer queue would only fill the shared memory. */
  private static final long QUEUED_BYTES = 256 << 10;

  private final Threads threads;
  private final String description;
  private final Supplier<Optional<Mapping>> memory;

  /**
   * Starts nothing yet.
   *
   * @param name the dispatcher's, for its threads
   * @param memory asked once for each worker, on a thread that may block; empty for pipes alone
   */
  public PipeConnector(String name, String description, Supplier<Optional<Mapping>> memory) {
    threads = new Threads(name);
    this.description = description;
    this.memory = memory;
  }

  @Override
  public WorkerConnection prepare(WorkerSite site) {
    return new PipeConnection(site.standardStreams(), memory, threads);
  }

  @Override
  public String description() {
    return description;
  }

  @Override
  public long maxQueuedBytes() {
    return QUEUED_BYTES;
  }

  @Override
  public void close() {
    threads.awaitEnd(THREADS_END).forEach(name -> LOG.warn("The thread {} has not ended.", name));
  }
}
