package io.udfdispatch.worker.grpc;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.grpc.InsecureServerCredentials;
import io.grpc.Server;
import io.grpc.ServerCredentials;
import io.grpc.ServerServiceDefinition;
import io.grpc.netty.NettyServerBuilder;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.util.NetUtil;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.udfdispatch.support.Addresses;
import io.udfdispatch.transport.BulkChannels;
import io.udfdispatch.transport.RawMethods;
import io.udfdispatch.transport.SocketTransport;
import io.udfdispatch.worker.grpc.ManageCall.Shutdown;
import io.udfdispatch.worker.protocol.Worker;
import io.udfdispatch.worker.run.MessageLimit;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Serves a worker over gRPC, and owns the event loops. If it cannot start listening, the process is
 * expected to end.
 */
public final class GrpcServer {
  private static final int MOST_LOOPS = 8;
  private static final int WINDOW_BYTES = 4 << 20;

  /**
   * Beyond this gRPC resets the stream and gives no reason, so it is the most that any session can
   * ask for. {@link RequestReader} applies each session's own limit.
   */
  private static final int MAX_MESSAGE_BYTES = MessageLimit.HIGHEST.longestMessage();

  private final EventLoopGroup loops;
  private final Server server;

  private GrpcServer(
      NettyServerBuilder builder,
      EventLoopGroup loops,
      Worker worker,
      String token,
      Shutdown shutdown)
      throws IOException {
    this.loops = loops;
    if (!token.isEmpty()) {
      builder.intercept(new TokenCheck(token));
    }
    ByteBufAllocator memory = BulkChannels.newAllocator();
    RequestReader requests = new RequestReader(memory);
    ServerServiceDefinition service =
        ServerServiceDefinition.builder(RawMethods.SERVICE)
            .addMethod(
                RawMethods.EXECUTE, (call, headers) -> new ExecuteCall(call, worker, requests))
            .addMethod(RawMethods.MANAGE, (call, headers) -> new ManageCall(call, worker, shutdown))
            .build();
    server =
        builder
            .bossEventLoopGroup(loops)
            .workerEventLoopGroup(loops)
            .withChildOption(ChannelOption.ALLOCATOR, memory)
            .directExecutor()
            .flowControlWindow(WINDOW_BYTES)
            .maxInboundMessageSize(MAX_MESSAGE_BYTES)
            .permitKeepAliveTime(0, SECONDS)
            .permitKeepAliveWithoutCalls(true)
            .addService(service)
            .build()
            .start();
  }

  /**
   * Listens for the engine that started this worker.
   *
   * @param address a port on 127.0.0.1, or a {@link UnixDomainSocketAddress}
   * @param token what callers must present; empty to serve everyone
   */
  public static GrpcServer forEngine(
      Worker worker, SocketAddress address, String token, Consumer<String> warnings)
      throws IOException {
    SocketTransport transport = SocketTransport.best(warnings);
    // An engine has one connection to a worker, and a connection has one event loop.
    EventLoopGroup loop = newLoops(1, transport);
    ServerCredentials plaintext = InsecureServerCredentials.create();
    if (address instanceof InetSocketAddress tcp) {
      NettyServerBuilder builder = transport.serverOn(tcp, plaintext);
      InetAddress version6 = Addresses.literal("::1").orElseThrow();
      if (NetworkInterface.getByInetAddress(version6) != null) {
        builder.addListenAddress(new InetSocketAddress(version6, tcp.getPort()));
      }
      return new GrpcServer(builder, loop, worker, token, Shutdown.OBEYED);
    }
    // Netty deletes the path that it bound when it closes, but the socket is the engine's to
    // delete. So Netty binds another name, which is then changed.
    Path path = ((UnixDomainSocketAddress) address).getPath();
    Path bound = SocketFiles.unusedSibling(path);
    NettyServerBuilder builder = transport.serverOn(UnixDomainSocketAddress.of(bound), plaintext);
    GrpcServer started = new GrpcServer(builder, loop, worker, token, Shutdown.OBEYED);
    try {
      Files.move(bound, path);
    } finally {
      Files.deleteIfExists(bound);
    }
    return started;
  }

  /**
   * Listens for any number of hosts, as a worker that an operator has started.
   *
   * @param address a TCP address, or a {@link UnixDomainSocketAddress}
   * @param token what callers must present, or empty if their certificate will do
   */
  public static GrpcServer forHosts(
      Worker worker,
      SocketAddress address,
      Optional<TlsFiles> tls,
      String token,
      Consumer<String> warnings)
      throws IOException {
    SocketTransport transport = SocketTransport.best(warnings);
    EventLoopGroup loops =
        newLoops(Math.min(MOST_LOOPS, Runtime.getRuntime().availableProcessors()), transport);
    if (address instanceof UnixDomainSocketAddress socket) {
      SocketFiles.removeStale(socket);
    }
    ServerCredentials credentials =
        tls.map(TlsFiles::credentials).orElseGet(InsecureServerCredentials::create);
    NettyServerBuilder builder = transport.serverOn(address, credentials);
    // The sessions of a host that has vanished would otherwise stay for hours.
    builder.keepAliveTime(1, MINUTES).keepAliveTimeout(30, SECONDS);
    return new GrpcServer(builder, loops, worker, token, Shutdown.REFUSED);
  }

  private static EventLoopGroup newLoops(int count, SocketTransport transport) {
    return new MultiThreadIoEventLoopGroup(
        count, new DefaultThreadFactory("udf-worker-io", true), transport.ioHandlers());
  }

  /** The address that it was given, with the port that it got, as a specification writes it. */
  public String describe(SocketAddress address) {
    return address instanceof InetSocketAddress tcp
        ? NetUtil.toSocketAddressString(NetUtil.toAddressString(tcp.getAddress()), server.getPort())
        : "unix:" + address;
  }

  /** Sends new sessions elsewhere at once, and waits until the open ones have been delivered. */
  public void drain(Duration limit) throws InterruptedException {
    server.shutdown().awaitTermination(limit.toMillis(), MILLISECONDS);
  }

  /** Drops every connection. The JVM would otherwise wait 300 ms for a loop in native code. */
  public void stop() {
    loops.shutdownGracefully(0, 0, MILLISECONDS).awaitUninterruptibly(500);
  }
}
