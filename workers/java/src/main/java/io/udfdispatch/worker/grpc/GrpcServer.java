package io.udfdispatch.worker.grpc;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.grpc.InsecureServerCredentials;
import io.grpc.Server;
import io.grpc.netty.NettyServerBuilder;
import io.netty.channel.EventLoopGroup;
import io.udfdispatch.transport.SocketTransport;
import io.udfdispatch.worker.protocol.Worker;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.UnixDomainSocketAddress;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;

/** Serves a worker to the engine that started it, and owns the event loop. */
public final class GrpcServer {
  private final SocketTransport transport;
  private final EventLoopGroup loop;
  private final Server server;

  /**
   * Starts listening. If that fails, the process is expected to end.
   *
   * @param token what callers must present; empty to serve everyone
   */
  public GrpcServer(Worker worker, Endpoint endpoint, String token, Consumer<String> warnings)
      throws IOException {
    transport = SocketTransport.best(warnings);
    // An engine has one connection to a worker, and a connection has one event loop.
    loop = WorkerService.newLoops(1, transport);
    if (endpoint instanceof Endpoint.Port port) {
      server = start(loopback(port.number()), worker, token);
    } else {
      // Netty deletes the path that it bound when it closes, but the socket is the engine's to
      // delete. So Netty binds another name, which is then changed.
      Path path = ((Endpoint.Socket) endpoint).path();
      Path bound = unusedSibling(path);
      server =
          start(
              transport.serverOn(
                  UnixDomainSocketAddress.of(bound), InsecureServerCredentials.create()),
              worker,
              token);
      try {
        Files.move(bound, path);
      } finally {
        Files.deleteIfExists(bound);
      }
    }
  }

  /** Tells the engine that the worker is leaving, and lets it read what was sent. */
  public void drain(Duration limit) throws InterruptedException {
    server.shutdown().awaitTermination(limit.toMillis(), MILLISECONDS);
  }

  /** Drops every connection. The JVM would otherwise wait 300 ms for a loop in native code. */
  public void stop() {
    loop.shutdownGracefully(0, 0, MILLISECONDS).awaitUninterruptibly(500);
  }

  private NettyServerBuilder loopback(int port) throws IOException {
    NettyServerBuilder builder =
        transport.serverOn(
            new InetSocketAddress(loopbackAddress(4), port), InsecureServerCredentials.create());
    InetAddress version6 = loopbackAddress(16);
    if (NetworkInterface.getByInetAddress(version6) != null) {
      builder.addListenAddress(new InetSocketAddress(version6, port));
    }
    return builder;
  }

  /** 127.0.0.1 or ::1, whatever the machine's resolver and preferences say. */
  private static InetAddress loopbackAddress(int length) throws IOException {
    byte[] address = new byte[length];
    address[0] = (byte) (length == 4 ? 127 : 0);
    address[length - 1] = 1;
    return InetAddress.getByAddress(address);
  }

  /** A name that is no longer than the path's own, so that it fits wherever the path does. */
  private static Path unusedSibling(Path path) throws IOException {
    int length = path.getFileName().toString().length();
    for (int attempt = 0; attempt < 1000; attempt++) {
      String name = Long.toUnsignedString(ThreadLocalRandom.current().nextLong(), 36);
      Path sibling = path.resolveSibling(name.substring(Math.max(0, name.length() - length)));
      if (!sibling.equals(path) && !Files.exists(sibling, LinkOption.NOFOLLOW_LINKS)) {
        return sibling;
      }
    }
    throw new IOException("its folder has no other free name that short; choose a longer name");
  }

  private Server start(NettyServerBuilder builder, Worker worker, String token) throws IOException {
    return WorkerService.start(builder, loop, worker, token, ManageCall.Shutdown.OBEYED);
  }
}
