package io.udfdispatch.worker.grpc;

import io.grpc.ServerCredentials;
import io.grpc.netty.NettyServerBuilder;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.ServerChannel;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerDomainSocketChannel;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.kqueue.KQueue;
import io.netty.channel.kqueue.KQueueIoHandler;
import io.netty.channel.kqueue.KQueueServerDomainSocketChannel;
import io.netty.channel.kqueue.KQueueServerSocketChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerDomainSocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.unix.DomainSocketAddress;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.udfdispatch.transport.BulkChannels;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.function.Function;

/** The parts of one Netty transport, which only work together. */
record NettyTransport(
    IoHandlerFactory handlers,
    Class<? extends ServerChannel> tcpChannel,
    Class<? extends ServerChannel> socketChannel,
    Function<String, SocketAddress> socketAddress) {

  /** The native transport, or else NIO with a word to {@code warnings}. */
  static NettyTransport best(Consumer<String> warnings) {
    if (Epoll.isAvailable()) {
      return new NettyTransport(
          EpollIoHandler.newFactory(),
          EpollServerSocketChannel.class,
          EpollServerDomainSocketChannel.class,
          DomainSocketAddress::new);
    }
    if (KQueue.isAvailable()) {
      return new NettyTransport(
          KQueueIoHandler.newFactory(),
          KQueueServerSocketChannel.class,
          KQueueServerDomainSocketChannel.class,
          DomainSocketAddress::new);
    }
    Throwable cause = isLinux() ? Epoll.unavailabilityCause() : KQueue.unavailabilityCause();
    warnings.accept("the native transport cannot load, so NIO is used (" + cause + ")");
    return new NettyTransport(
        NioIoHandler.newFactory(),
        NioServerSocketChannel.class,
        NioServerDomainSocketChannel.class,
        UnixDomainSocketAddress::of);
  }

  EventLoopGroup newLoops(int count) {
    return new MultiThreadIoEventLoopGroup(
        count, new DefaultThreadFactory("udf-worker-io", true), handlers);
  }

  NettyServerBuilder onPort(SocketAddress address, ServerCredentials credentials) {
    return NettyServerBuilder.forAddress(address, credentials)
        .channelFactory(BulkChannels.listening(tcpChannel));
  }

  NettyServerBuilder onSocket(Path path, ServerCredentials credentials) {
    return NettyServerBuilder.forAddress(socketAddress.apply(path.toString()), credentials)
        .channelFactory(BulkChannels.listening(socketChannel))
        .withChildOption(ChannelOption.SO_KEEPALIVE, null);
  }

  static boolean isLinux() {
    return System.getProperty("os.name").equals("Linux");
  }
}
