package io.udfdispatch.conformance.stdio;

import io.udfdispatch.supervisor.WorkerConnector;
import io.udfdispatch.supervisor.WorkerSite;
import io.udfdispatch.support.Threads;
import java.time.Duration;

/** Claims each worker's pipes, and owns the threads that work them. */
public final class StdioConnector implements WorkerConnector {
  private static final Duration TERMINATION = Duration.ofSeconds(5);

  private final Threads threads = new Threads("check");

  @Override
  public StdioConnection prepare(WorkerSite site) {
    // The socket's folder is private, and goes with the worker.
    return new StdioConnection(
        site.standardStreams(), site.socketPath().resolveSibling("memory"), threads);
  }

  @Override
  public String description() {
    return "frames on stdin and stdout";
  }

  @Override
  public void close() {
    threads.awaitEnd(TERMINATION);
  }
}
