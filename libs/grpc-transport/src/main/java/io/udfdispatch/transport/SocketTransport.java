package io.udfdispatch.transport;

import io.grpc.ServerCredentials;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.NettyServerBuilder;
import io.netty.channel.Channel;
import io.netty.channel.ChannelOption;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.ServerChannel;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollDomainSocketChannel;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerDomainSocketChannel;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.channel.kqueue.KQueue;
import io.netty.channel.kqueue.KQueueDomainSocketChannel;
import io.netty.channel.kqueue.KQueueIoHandler;
import io.netty.channel.kqueue.KQueueServerDomainSocketChannel;
import io.netty.channel.kqueue.KQueueServerSocketChannel;
import io.netty.channel.kqueue.KQueueSocketChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioDomainSocketChannel;
import io.netty.channel.socket.nio.NioServerDomainSocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.channel.unix.DomainSocketAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.util.function.Consumer;

/** The ways in which Netty can drive a socket. Naming one loads nothing native. */
public enum SocketTransport {
  EPOLL("native epoll"),
  KQUEUE("native kqueue"),
  NIO("NIO");

  private final String description;

  SocketTransport(String description) {
    this.description = description;
  }

  /** This system's native transport, or else NIO, with a warning that gives the reason. */
  public static SocketTransport best(Consumer<String> warnings) {
    boolean linux = System.getProperty("os.name").equals("Linux");
    SocketTransport wanted = linux ? EPOLL : KQUEUE;
    Throwable obstacle = linux ? Epoll.unavailabilityCause() : KQueue.unavailabilityCause();
    if (obstacle == null) {
      return wanted;
    }
    warnings.accept("Falling back to NIO, because " + wanted + " cannot load: " + obstacle);
    return NIO;
  }

  public IoHandlerFactory ioHandlers() {
    return switch (this) {
      case EPOLL -> EpollIoHandler.newFactory();
      case KQUEUE -> KQueueIoHandler.newFactory();
      case NIO -> NioIoHandler.newFactory();
    };
  }

  /** A TCP address or a {@link UnixDomainSocketAddress}, in the form that this transport takes. */
  public SocketAddress convert(SocketAddress address) {
    return this != NIO && address instanceof UnixDomainSocketAddress socket
        ? new DomainSocketAddress(socket.getPath().toString())
        : address;
  }

  /** Has a channel use this transport's Unix sockets, or else its TCP sockets. */
  public NettyChannelBuilder useSockets(NettyChannelBuilder builder, boolean unix) {
    builder.channelFactory(BulkChannels.connecting(channelType(unix)), addressType(unix));
    // gRPC asks for keep-alive by default, and Netty warns that a Unix socket has none.
    return unix ? builder.withOption(ChannelOption.SO_KEEPALIVE, null) : builder;
  }

  /** Has a channel use this transport's TCP sockets, each only once it has passed the check. */
  public NettyChannelBuilder useCheckedTcp(NettyChannelBuilder builder, PeerGate.Check check) {
    return builder.channelFactory(
        PeerGate.guarding(BulkChannels.connecting(channelType(false)), check), addressType(false));
  }

  private Class<? extends Channel> channelType(boolean unix) {
    return switch (this) {
      case EPOLL -> unix ? EpollDomainSocketChannel.class : EpollSocketChannel.class;
      case KQUEUE -> unix ? KQueueDomainSocketChannel.class : KQueueSocketChannel.class;
      case NIO -> unix ? NioDomainSocketChannel.class : NioSocketChannel.class;
    };
  }

  /** Begins a server on a TCP address or a {@link UnixDomainSocketAddress}. */
  public NettyServerBuilder serverOn(SocketAddress address, ServerCredentials credentials) {
    boolean unix = address instanceof UnixDomainSocketAddress;
    NettyServerBuilder builder =
        NettyServerBuilder.forAddress(convert(address), credentials)
            .channelFactory(BulkChannels.listening(serverChannelType(unix)));
    return unix ? builder.withChildOption(ChannelOption.SO_KEEPALIVE, null) : builder;
  }

  private Class<? extends ServerChannel> serverChannelType(boolean unix) {
    return switch (this) {
      case EPOLL -> unix ? EpollServerDomainSocketChannel.class : EpollServerSocketChannel.class;
      case KQUEUE -> unix ? KQueueServerDomainSocketChannel.class : KQueueServerSocketChannel.class;
      case NIO -> unix ? NioServerDomainSocketChannel.class : NioServerSocketChannel.class;
    };
  }

  /** The type that {@link #convert} gives. */
  public Class<? extends SocketAddress> addressType(boolean unix) {
    if (!unix) {
      return InetSocketAddress.class;
    }
    return this == NIO ? UnixDomainSocketAddress.class : DomainSocketAddress.class;
  }

  @Override
  public String toString() {
    return description;
  }
}
