package io.udfdispatch.transport;

import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.handler.codec.http2.Http2ConnectionHandler;
import io.netty.handler.codec.http2.Http2Settings;
import java.net.InetSocketAddress;

/** Sets what can be set only on a live connection, and then leaves its pipeline. */
final class ConnectionTuner extends ChannelInboundHandlerAdapter {
  /** HTTP/2 begins with 16 KiB, and each frame costs both ends about the same. */
  static final int FRAME_BYTES = 256 << 10;

  /** The system grants as much of it as it allows. */
  private static final int SEND_BUFFER_BYTES = 512 << 10;

  @Override
  public void channelActive(ChannelHandlerContext context) {
    Channel channel = context.channel();
    // TCP grows its own buffer, unless one is set. A Unix socket does not.
    if (!(channel.localAddress() instanceof InetSocketAddress)) {
      channel.config().setOption(ChannelOption.SO_SNDBUF, SEND_BUFFER_BYTES);
    }
    context.fireChannelActive();
  }

  /** gRPC adds its handler once TLS, if there is any, has been agreed. */
  @Override
  public void channelReadComplete(ChannelHandlerContext context) {
    ChannelHandlerContext http2 = context.pipeline().context(Http2ConnectionHandler.class);
    if (http2 != null) {
      tune((Http2ConnectionHandler) http2.handler(), http2);
      context.pipeline().remove(this);
    }
    // On this, the handler also flushes.
    context.fireChannelReadComplete();
  }

  @SuppressWarnings("FutureReturnValueIgnored") // gRPC reports a connection that has broken.
  private static void tune(Http2ConnectionHandler handler, ChannelHandlerContext context) {
    handler.setCumulator(new ReadJoiner());
    handler
        .encoder()
        .writeSettings(
            context, new Http2Settings().maxFrameSize(FRAME_BYTES), context.newPromise());
  }
}
