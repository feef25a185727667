package io.udfdispatch.supervisor.worker;

import io.udfdispatch.supervisor.LoopbackPort;
import io.udfdispatch.supervisor.process.ChildProcess;
import io.udfdispatch.support.Addresses;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * One worker's TCP port.
 *
 * @param checks runs each check, which may block
 * @param onWrongPeer is told why a connection was refused, if the worker was alive at that time
 */
record WorkerPort(
    int number,
    Supplier<Optional<ChildProcess>> process,
    Executor checks,
    Consumer<IOException> onWrongPeer)
    implements LoopbackPort {

  @Override
  public CompletionStage<?> verify(InetSocketAddress local, InetSocketAddress remote) {
    if (local.equals(remote)) {
      // TCP allows this when nobody listens on the port yet.
      return CompletableFuture.failedFuture(new IOException("The host has connected to itself."));
    }
    return CompletableFuture.runAsync(() -> check(local, remote), checks);
  }

  private void check(InetSocketAddress local, InetSocketAddress remote) {
    ChildProcess worker = process.get().orElseThrow();
    IOException refusal;
    try {
      if (worker.tree().holdsSocket(remote, local)) {
        return;
      }
      refusal =
          new IOException(
              "The program that answers at %s is neither the worker nor a process that it started. If another program took the port, try again. A worker in a container or behind a proxy needs a Unix socket, stdio or grpc-remote."
                  .formatted(Addresses.show(remote)));
    } catch (IOException e) {
      refusal =
          new IOException(
              "The host cannot tell which program answers at %s: %s. Repair that, or use a Unix socket or stdio."
                  .formatted(Addresses.show(remote), e.getMessage()),
              e);
    }
    if (worker.isAlive()) {
      onWrongPeer.accept(refusal);
    }
    throw new CompletionException(refusal);
  }
}
