package io.udfdispatch.conformance.grpc;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.grpc.ManagedChannel;
import io.grpc.netty.NettyChannelBuilder;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioDomainSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.util.NetUtil;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.udfdispatch.api.WorkerSpecification.Connection;
import io.udfdispatch.conformance.wire.Wire;
import io.udfdispatch.supervisor.LoopbackPort;
import io.udfdispatch.supervisor.WorkerConnector;
import io.udfdispatch.supervisor.WorkerSite;
import io.udfdispatch.support.Deadline;
import io.udfdispatch.transport.PeerGate;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.UnixDomainSocketAddress;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.HexFormat;

/** Chooses each worker's socket or port, and owns the one thread that serves their channels. */
public final class GrpcConnector implements WorkerConnector {
  private static final Duration TERMINATION = Duration.ofSeconds(5);
  private static final int TOKEN_BYTES = 32;

  /** Fixed, so that a stream that is not read holds up its worker soon. */
  private static final int WINDOW_BYTES = 1 << 20;

  private final Connection kind;
  private final EventLoopGroup loop =
      new MultiThreadIoEventLoopGroup(
          1, new DefaultThreadFactory("udf-check", true), NioIoHandler.newFactory());

  public GrpcConnector(Connection kind) {
    this.kind = kind;
  }

  @Override
  public GrpcConnection prepare(WorkerSite site) throws IOException {
    return switch (kind) {
      case UNIX_DOMAIN_SOCKET -> unixSocket(site.socketPath());
      case TCP -> loopbackPort(site.loopbackPort());
    };
  }

  private GrpcConnection unixSocket(Path path) {
    NettyChannelBuilder builder =
        NettyChannelBuilder.forAddress(UnixDomainSocketAddress.of(path))
            .channelType(NioDomainSocketChannel.class, UnixDomainSocketAddress.class)
            .withOption(ChannelOption.SO_KEEPALIVE, null);
    return new GrpcConnection(path.toString(), new GrpcWire(build(builder), "", null), loop);
  }

  private GrpcConnection loopbackPort(LoopbackPort port) {
    byte[] secret = new byte[TOKEN_BYTES];
    new SecureRandom().nextBytes(secret);
    String token = HexFormat.of().formatHex(secret);
    ManagedChannel ipv6 = hasIpv6() ? tcp(NetUtil.LOCALHOST6, port) : null;
    GrpcWire wire = new GrpcWire(tcp(NetUtil.LOCALHOST4, port), token, ipv6);
    return new GrpcConnection(Integer.toString(port.number()), wire, loop);
  }

  private static boolean hasIpv6() {
    try (ServerSocket probe = new ServerSocket(0, 1, NetUtil.LOCALHOST6)) {
      return probe.isBound();
    } catch (IOException e) {
      return false;
    }
  }

  private ManagedChannel tcp(InetAddress address, LoopbackPort port) {
    return build(
        NettyChannelBuilder.forAddress(new InetSocketAddress(address, port.number()))
            .channelFactory(
                PeerGate.guarding(NioSocketChannel::new, port::verify), InetSocketAddress.class));
  }

  private ManagedChannel build(NettyChannelBuilder builder) {
    return builder
        .eventLoopGroup(loop)
        .directExecutor()
        .offloadExecutor(loop)
        .usePlaintext()
        .overrideAuthority("localhost")
        .disableRetry()
        .flowControlWindow(WINDOW_BYTES)
        .maxInboundMessageSize(Wire.MAX_MESSAGE_BYTES)
        .build();
  }

  @Override
  public String description() {
    return kind == Connection.TCP ? "gRPC on local TCP" : "gRPC on a Unix socket";
  }

  @Override
  public void close() {
    Deadline.after(TERMINATION).await(loop.shutdownGracefully(0, TERMINATION.toSeconds(), SECONDS));
  }
}
