package io.udfdispatch.supervisor.worker;

import io.udfdispatch.supervisor.LoopbackPort;
import io.udfdispatch.supervisor.StandardStreams;
import io.udfdispatch.supervisor.WorkerSite;
import io.udfdispatch.supervisor.process.ChildProcess;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What a connector has asked for, for one worker. */
final class DefaultWorkerSite implements WorkerSite {
  private final SocketDirectory sockets;
  private final Supplier<Optional<ChildProcess>> process;
  private final Executor checks;
  private final CompletableFuture<IOException> wrongPeer = new CompletableFuture<>();
  private @Nullable WorkerPort port;
  private boolean piped;

  DefaultWorkerSite(
      SocketDirectory sockets, Supplier<Optional<ChildProcess>> process, Executor checks) {
    this.sockets = sockets;
    this.process = process;
    this.checks = checks;
  }

  @Override
  public Path socketPath() {
    return sockets.socketPath();
  }

  @Override
  public LoopbackPort loopbackPort() throws IOException {
    if (port == null) {
      port = new WorkerPort(LoopbackPorts.reserve(), process, checks, wrongPeer::complete);
    }
    return port;
  }

  /** Completes once a connection to the worker's port has failed its check. */
  CompletableFuture<IOException> wrongPeer() {
    return wrongPeer;
  }

  void releasePort() {
    if (port != null) {
      LoopbackPorts.release(port.number());
    }
  }

  @Override
  public StandardStreams standardStreams() {
    piped = true;
    return new StandardStreams() {
      @Override
      public OutputStream stdin() {
        return launched().stdin();
      }

      @Override
      public InputStream stdout() {
        return launched().stdout();
      }
    };
  }

  boolean isPiped() {
    return piped;
  }

  private ChildProcess launched() {
    return process.get().orElseThrow(() -> new IllegalStateException("There is no process yet."));
  }
}
