package io.udfdispatch.shuffle.service.net;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.codec.ByteToMessageDecoder;
import io.udfdispatch.support.Words;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import java.util.function.BooleanSupplier;
import org.apache.spark.network.protocol.RpcFailure;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Passes only complete, valid frames on to Spark's decoder. Spark alone would wait without a time
 * limit for a frame of up to 2 GiB, and would close on an invalid one without giving a reason. It
 * runs on the connection's event loop.
 */
final class FrameValidator extends ByteToMessageDecoder {
  private static final Logger LOG = LoggerFactory.getLogger(FrameValidator.class);
  private static final int MOST_BYTES = 16 << 20;
  private static final int MOST_BYTES_BEFORE_AUTHENTICATION = 16 << 10;

  /** Netty reads on while nothing is passed on, so only this bounds the refusals that queue up. */
  private static final int MOST_REFUSALS = 16;

  /** Closing with unread bytes resets the connection, and the client could miss the reason. */
  private static final Duration LINGER = Duration.ofSeconds(2);

  private final BooleanSupplier authenticated;
  private final Duration stall;
  private long pushedBytesLeft;
  private long pushId = Frame.NO_REQUEST;
  private int refusals;
  private boolean disconnected;
  private @Nullable Future<?> timer;

  FrameValidator(BooleanSupplier authenticated, Duration stall) {
    this.authenticated = authenticated;
    this.stall = stall;
  }

  @Override
  protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out) {
    if (disconnected || !context.channel().isActive()) {
      in.skipBytes(in.readableBytes());
    } else if (pushedBytesLeft > 0) {
      int bytes = (int) Math.min(pushedBytesLeft, in.readableBytes());
      pushedBytesLeft -= bytes;
      out.add(in.readRetainedSlice(bytes));
    } else if (in.readableBytes() >= Long.BYTES) {
      long length = in.getLong(in.readerIndex());
      int most = authenticated.getAsBoolean() ? MOST_BYTES : MOST_BYTES_BEFORE_AUTHENTICATION;
      if (length < Frame.HEADER_BYTES || length > most) {
        disconnect(
            context,
            Frame.NO_REQUEST,
            "The frame claims to be %s bytes long, and must have from %s bytes to %s."
                .formatted(length, Frame.HEADER_BYTES, Words.bytes(most)));
      } else if (in.readableBytes() >= length) {
        inspect(context, in.readSlice((int) length), out);
      }
    }
  }

  private void inspect(ChannelHandlerContext context, ByteBuf bytes, List<Object> out) {
    Frame frame = new Frame(bytes.nioBuffer().slice());
    try {
      pushedBytesLeft = frame.check(authenticated.getAsBoolean());
      pushId = frame.requestId();
      out.add(bytes.retain());
    } catch (Refusal refusal) {
      if (frame.isRpc() && ++refusals < MOST_REFUSALS) {
        refuse(context, frame.requestId(), refusal.toString());
      } else {
        disconnect(context, frame.requestId(), refusal.toString());
      }
    }
  }

  @Override
  protected void decodeLast(ChannelHandlerContext context, ByteBuf in, List<Object> out) {
    if (isMidway() && context.channel().isActive()) {
      disconnectMidway(context, "The connection ended");
    }
  }

  @Override
  public void channelActive(ChannelHandlerContext context) throws Exception {
    watch(context);
    super.channelActive(context);
  }

  @Override
  public void channelReadComplete(ChannelHandlerContext context) throws Exception {
    watch(context);
    super.channelReadComplete(context);
  }

  /** A client that reads no answers gets no more, which bounds those that are queued. */
  @Override
  public void channelWritabilityChanged(ChannelHandlerContext context) throws Exception {
    context.channel().config().setAutoRead(context.channel().isWritable());
    watch(context);
    super.channelWritabilityChanged(context);
  }

  @Override
  public void userEventTriggered(ChannelHandlerContext context, Object event) throws Exception {
    super.userEventTriggered(context, event);
    if (event instanceof ChannelInputShutdownEvent) {
      context.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(ChannelFutureListener.CLOSE);
    }
  }

  @Override
  protected void handlerRemoved0(ChannelHandlerContext context) {
    stopTimer();
  }

  private boolean isMidway() {
    return pushedBytesLeft > 0 || actualReadableBytes() > 0;
  }

  /** Restarts the stall timer, if we are reading and the client must still send something. */
  private void watch(ChannelHandlerContext context) {
    if (disconnected) {
      return;
    }
    stopTimer();
    if (context.channel().config().isAutoRead() && (isMidway() || !authenticated.getAsBoolean())) {
      // The loop itself may have been busy for that long, so it reads once more before closing.
      startTimer(
          context, stall, () -> startTimer(context, Duration.ZERO, () -> onSilence(context)));
    }
  }

  private void onSilence(ChannelHandlerContext context) {
    String silence = "Nothing came for " + Words.duration(stall);
    if (isMidway()) {
      disconnectMidway(context, silence);
    } else {
      disconnect(context, Frame.NO_REQUEST, Bodies.SECRET_NEEDED + " " + silence + ".");
    }
  }

  private void disconnectMidway(ChannelHandlerContext context, String event) {
    if (pushedBytesLeft > 0) {
      String missing = Words.count(pushedBytesLeft, "byte");
      disconnect(context, pushId, event + ", with " + missing + " of a pushed block missing.");
    } else {
      String arrived = Words.count(actualReadableBytes(), "byte");
      disconnect(context, Frame.NO_REQUEST, event + ", " + arrived + " into a frame.");
    }
  }

  /** Gives the reason, and ends the connection. */
  void disconnect(ChannelHandlerContext context, long requestId, String reason) {
    if (disconnected) {
      return;
    }
    disconnected = true;
    refuse(context, requestId, reason);
    context
        .writeAndFlush(Unpooled.EMPTY_BUFFER)
        .addListener(
            written -> {
              var unused = ((SocketChannel) context.channel()).shutdownOutput();
            });
    stopTimer();
    startTimer(
        context,
        LINGER,
        () -> {
          var unused = context.close();
        });
  }

  private static void refuse(ChannelHandlerContext context, long requestId, String reason) {
    LOG.warn("Refused {}: {}", context.channel().remoteAddress(), reason);
    var unused = context.writeAndFlush(new RpcFailure(requestId, reason));
  }

  private void startTimer(ChannelHandlerContext context, Duration delay, Runnable task) {
    timer = context.executor().schedule(task, delay.toNanos(), NANOSECONDS);
  }

  private void stopTimer() {
    if (timer != null) {
      timer.cancel(false);
      timer = null;
    }
  }
}
