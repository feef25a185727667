package io.udfdispatch.grpc.direct;

import io.grpc.netty.NettyChannelBuilder;
import io.udfdispatch.supervisor.LoopbackPort;
import io.udfdispatch.transport.SocketTransport;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Optional;

/** Where one worker listens. */
sealed interface Endpoint {
  SocketAddress address();

  /** The worker's {@code --connection}. */
  String argument();

  /** The secret that the worker is to demand of its callers. */
  Optional<String> token();

  /** False while an attempt to connect is sure to fail. */
  boolean mayBeListening();

  /** Has a channel use the right kind of socket. */
  NettyChannelBuilder useSockets(NettyChannelBuilder builder, SocketTransport transport);

  /** Needs no token, because only this user can enter the socket's directory. */
  record UnixSocket(Path path) implements Endpoint {
    @Override
    public SocketAddress address() {
      return UnixDomainSocketAddress.of(path);
    }

    @Override
    public String argument() {
      return path.toString();
    }

    @Override
    public Optional<String> token() {
      return Optional.empty();
    }

    @Override
    public boolean mayBeListening() {
      return Files.exists(path);
    }

    @Override
    public NettyChannelBuilder useSockets(NettyChannelBuilder builder, SocketTransport transport) {
      return transport.useSockets(builder, true);
    }
  }

  /**
   * Any local user can reach a port, and a worker runs the code that it is sent. Hence the token.
   * Any local user can also take the port before the worker does, so each connection is verified.
   */
  final class TcpPort implements Endpoint {
    private static final SecureRandom RANDOM = new SecureRandom();

    private final LoopbackPort port;
    private final InetSocketAddress address;
    private final String token;

    TcpPort(LoopbackPort port) {
      byte[] secret = new byte[32];
      RANDOM.nextBytes(secret);
      token = HexFormat.of().formatHex(secret);
      this.port = port;
      address = new InetSocketAddress(InetAddress.getLoopbackAddress(), port.number());
    }

    @Override
    public SocketAddress address() {
      return address;
    }

    @Override
    public String argument() {
      return Integer.toString(address.getPort());
    }

    @Override
    public Optional<String> token() {
      return Optional.of(token);
    }

    @Override
    public boolean mayBeListening() {
      return true;
    }

    @Override
    public NettyChannelBuilder useSockets(NettyChannelBuilder builder, SocketTransport transport) {
      return transport.useCheckedTcp(builder, port::verify);
    }
  }
}
