package io.udfdispatch.grpc.netty;

import io.grpc.netty.NettyChannelBuilder;
import io.netty.channel.ChannelOption;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollDomainSocketChannel;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.channel.kqueue.KQueue;
import io.netty.channel.kqueue.KQueueDomainSocketChannel;
import io.netty.channel.kqueue.KQueueIoHandler;
import io.netty.channel.kqueue.KQueueSocketChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioDomainSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.channel.unix.DomainSocketAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The ways in which Netty can drive a socket. Naming one loads nothing native. */
public enum SocketTransport {
  EPOLL("native epoll"),
  KQUEUE("native kqueue"),
  NIO("NIO");

  private static final Logger LOG = LoggerFactory.getLogger(SocketTransport.class);

  private final String description;

  SocketTransport(String description) {
    this.description = description;
  }

  /** This system's native transport, or else NIO, with a warning that gives the reason. */
  static SocketTransport best() {
    boolean linux = System.getProperty("os.name").equals("Linux");
    SocketTransport wanted = linux ? EPOLL : KQUEUE;
    Throwable obstacle = linux ? Epoll.unavailabilityCause() : KQueue.unavailabilityCause();
    if (obstacle == null) {
      return wanted;
    }
    LOG.warn("Falling back to NIO, because {} cannot load: {}", wanted, obstacle.toString());
    return NIO;
  }

  IoHandlerFactory ioHandlers() {
    return switch (this) {
      case EPOLL -> EpollIoHandler.newFactory();
      case KQUEUE -> KQueueIoHandler.newFactory();
      case NIO -> NioIoHandler.newFactory();
    };
  }

  /** Starts a channel to a TCP address, or to a {@link UnixDomainSocketAddress}. */
  public NettyChannelBuilder channelTo(SocketAddress address) {
    if (address instanceof UnixDomainSocketAddress socket) {
      // gRPC asks for keep-alive by default, and Netty warns that a Unix socket has none.
      return unixChannel(socket).withOption(ChannelOption.SO_KEEPALIVE, null);
    }
    return NettyChannelBuilder.forAddress(address)
        .channelType(
            switch (this) {
              case EPOLL -> EpollSocketChannel.class;
              case KQUEUE -> KQueueSocketChannel.class;
              case NIO -> NioSocketChannel.class;
            },
            InetSocketAddress.class);
  }

  private NettyChannelBuilder unixChannel(UnixDomainSocketAddress socket) {
    if (this == NIO) {
      return NettyChannelBuilder.forAddress(socket)
          .channelType(NioDomainSocketChannel.class, UnixDomainSocketAddress.class);
    }
    return NettyChannelBuilder.forAddress(new DomainSocketAddress(socket.getPath().toString()))
        .channelType(
            this == EPOLL ? EpollDomainSocketChannel.class : KQueueDomainSocketChannel.class,
            DomainSocketAddress.class);
  }

  @Override
  public String toString() {
    return description;
  }
}
