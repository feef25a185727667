package io.udfdispatch.grpc.direct;

import io.udfdispatch.api.WorkerSpecification.Connection;
import io.udfdispatch.grpc.netty.EventLoops;
import io.udfdispatch.grpc.netty.LoopChannel;
import io.udfdispatch.grpc.netty.SharedLoops;
import io.udfdispatch.supervisor.WorkerConnection;
import io.udfdispatch.supervisor.WorkerConnector;
import io.udfdispatch.supervisor.WorkerSite;
import java.io.IOException;

/** Gives each of a dispatcher's workers an endpoint and an event loop. */
final class DirectConnector implements WorkerConnector {
  /** The window keeps the worker busy. A longer queue would only push batches out of the cache. */
  private static final long QUEUED_BYTES = 1 << 20;

  private final Connection kind;
  private final EventLoops loops = SharedLoops.acquire();

  DirectConnector(Connection kind) {
    this.kind = kind;
  }

  @Override
  public long maxQueuedBytes() {
    return QUEUED_BYTES;
  }

  @Override
  public WorkerConnection prepare(WorkerSite site) throws IOException {
    LoopChannel channel = new LoopChannel(loops);
    Endpoint endpoint =
        switch (kind) {
          case UNIX_DOMAIN_SOCKET -> new Endpoint.UnixSocket(site.socketPath());
          case TCP -> new Endpoint.TcpPort(site.loopbackPort());
        };
    return new DirectConnection(endpoint, channel);
  }

  @Override
  public String description() {
    return (kind == Connection.TCP ? "local TCP, " : "Unix socket, ") + loops.transport();
  }

  @Override
  public void close() {
    SharedLoops.release();
  }
}
