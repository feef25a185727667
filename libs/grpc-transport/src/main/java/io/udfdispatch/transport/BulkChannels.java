package io.udfdispatch.transport;

import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFactory;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ReflectiveChannelFactory;
import io.netty.channel.ServerChannel;

/** Makes Netty's channels for gRPC's builders, fitted to messages of a megabyte and more. */
public final class BulkChannels {
  private static final int SMALLEST_READ = 64;
  private static final int FIRST_READ = 2 << 10;
  private static final int LARGEST_READ = 512 << 10;

  // Chunks of 16 MiB. With gRPC's 2 MiB, a stream of batches frees and clears chunks all the time.
  private static final int PAGE_BYTES = 8192;
  private static final int CHUNK_ORDER = 11;

  /** Each would keep a chunk, and a chunk for each core is more than a small JVM may have. */
  private static final int ARENAS = 1;

  private BulkChannels() {}

  /** For a client. */
  public static ChannelFactory<Channel> connecting(Class<? extends Channel> type) {
    ChannelFactory<Channel> plain = new ReflectiveChannelFactory<>(type);
    return () -> fit(plain.newChannel());
  }

  /** For a server. */
  public static ChannelFactory<ServerChannel> listening(Class<? extends ServerChannel> type) {
    ChannelFactory<ServerChannel> plain = new ReflectiveChannelFactory<>(type);
    return () -> {
      ServerChannel listener = plain.newChannel();
      listener.pipeline().addFirst(new Acceptor());
      return listener;
    };
  }

  /** Memory for such channels. Once used, it keeps one chunk until it is collected. */
  public static ByteBufAllocator newAllocator() {
    return new PooledByteBufAllocator(
        true,
        ARENAS,
        ARENAS,
        PAGE_BYTES,
        CHUNK_ORDER,
        PooledByteBufAllocator.defaultSmallCacheSize(),
        PooledByteBufAllocator.defaultNormalCacheSize(),
        false);
  }

  private static Channel fit(Channel channel) {
    channel
        .config()
        .setRecvByteBufAllocator(
            new AdaptiveRecvByteBufAllocator(SMALLEST_READ, FIRST_READ, LARGEST_READ));
    channel.pipeline().addFirst(new ConnectionTuner());
    return channel;
  }

  private static final class Acceptor extends ChannelInboundHandlerAdapter {
    @Override
    public void channelRead(ChannelHandlerContext context, Object accepted) {
      context.fireChannelRead(fit((Channel) accepted));
    }
  }
}
