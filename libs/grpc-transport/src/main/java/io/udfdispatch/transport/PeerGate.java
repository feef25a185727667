package io.udfdispatch.transport;

import io.netty.channel.Channel;
import io.netty.channel.ChannelFactory;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.util.ReferenceCountUtil;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * Keeps gRPC from using a TCP connection until its other end has passed a check.
 *
 * <p>gRPC starts no call on a connection before the server's first frame has arrived. The gate
 * holds that frame back, so a server that fails the check gets only the HTTP/2 preface. Each
 * connection has a gate of its own, including those that gRPC makes to reconnect.
 */
public final class PeerGate extends ChannelInboundHandlerAdapter {
  /** Decides about one connection. It is asked on the event loop, so it must not block. */
  @FunctionalInterface
  public interface Check {
    /** The connection is closed if the stage fails. */
    CompletionStage<?> verify(InetSocketAddress local, InetSocketAddress remote);
  }

  private final Check check;
  private final Queue<Object> held = new ArrayDeque<>();

  private PeerGate(Check check) {
    this.check = check;
  }

  /** Puts a gate on each of a factory's channels. */
  public static ChannelFactory<Channel> guarding(
      ChannelFactory<? extends Channel> channels, Check check) {
    return () -> {
      Channel channel = channels.newChannel();
      channel.pipeline().addFirst(new PeerGate(check));
      return channel;
    };
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object bytes) {
    held.add(bytes);
    if (held.size() == 1) {
      Channel channel = context.channel();
      channel.config().setAutoRead(false);
      var unused =
          check
              .verify(
                  (InetSocketAddress) channel.localAddress(),
                  (InetSocketAddress) channel.remoteAddress())
              .whenCompleteAsync((result, failure) -> decide(context, failure), context.executor());
    }
  }

  @Override
  public void channelReadComplete(ChannelHandlerContext context) {
    // Held back too, since the HTTP/2 handler would answer it by reading more.
  }

  @SuppressWarnings("FutureReturnValueIgnored") // gRPC reports a connection that has closed.
  private void decide(ChannelHandlerContext context, @Nullable Throwable failure) {
    if (!context.channel().isActive()) {
      return;
    }
    if (failure != null) {
      context.fireExceptionCaught(new IOException("The server is not the expected one.", failure));
      context.close();
      return;
    }
    while (!held.isEmpty()) {
      context.fireChannelRead(held.remove());
    }
    context.fireChannelReadComplete();
    context.pipeline().remove(this);
    context.channel().config().setAutoRead(true);
  }

  @Override
  public void handlerRemoved(ChannelHandlerContext context) {
    held.forEach(ReferenceCountUtil::release);
    held.clear();
  }
}
