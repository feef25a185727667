package io.udfdispatch.grpc.direct;

import io.netty.channel.EventLoop;
import io.udfdispatch.api.WorkerSpecification.Connection;
import io.udfdispatch.grpc.netty.EventLoops;
import io.udfdispatch.supervisor.WorkerConnection;
import io.udfdispatch.supervisor.WorkerConnector;
import io.udfdispatch.supervisor.WorkerSite;
import java.io.IOException;

/** Gives each of a dispatcher's workers an endpoint and an event loop. */
final class DirectConnector implements WorkerConnector {
  private final Connection kind;
  private final SharedTransport shared;
  private final EventLoops loops;

  DirectConnector(Connection kind, SharedTransport shared) {
    this.kind = kind;
    this.shared = shared;
    loops = shared.acquire();
  }

  @Override
  public WorkerConnection prepare(WorkerSite site) throws IOException {
    EventLoop loop = loops.next();
    Endpoint endpoint =
        switch (kind) {
          case UNIX_DOMAIN_SOCKET -> new Endpoint.UnixSocket(site.socketPath());
          case TCP -> new Endpoint.LoopbackPort(shared.ports());
        };
    return new DirectConnection(endpoint, loop, loops);
  }

  @Override
  public String description() {
    return (kind == Connection.TCP ? "local TCP, " : "Unix socket, ") + loops.transport();
  }

  @Override
  public void close() {
    shared.release();
  }
}
