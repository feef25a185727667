package io.udfdispatch.shuffle.service.net;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import java.net.InetAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.apache.spark.network.shuffle.protocol.FinalizeShuffleMerge;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class FrameValidatorTest {
  private static final Duration STALL = Duration.ofMillis(50);
  private static final int FIRST_PART = 10;

  private final EventLoopGroup loop = new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());
  private final Socket client = new Socket();
  private final byte[] frame =
      FrameTest.rpc(new FinalizeShuffleMerge("app", -1, 0, 0).toByteBuffer().array()).array();
  private final CompletableFuture<byte[]> passedOn = new CompletableFuture<>();

  @AfterEach
  void close() throws Exception {
    client.close();
    loop.shutdownGracefully(0, 10, SECONDS).sync();
  }

  @Test
  void aClientIsNotBlamedForTheTimeThatItsEventLoopWasBusy() throws Exception {
    var server =
        new ServerBootstrap()
            .group(loop)
            .channel(NioServerSocketChannel.class)
            .childHandler(
                new ChannelInitializer<SocketChannel>() {
                  @Override
                  protected void initChannel(SocketChannel channel) {
                    channel.pipeline().addLast(new FrameValidator(() -> true, STALL), new Busy());
                  }
                })
            .bind(InetAddress.getLoopbackAddress(), 0);
    client.setTcpNoDelay(true);
    client.connect(server.sync().channel().localAddress());

    client.getOutputStream().write(frame, 0, FIRST_PART);

    assertThat(passedOn.get(60, SECONDS)).isEqualTo(frame);
  }

  /** Holds the loop after its first read, while the rest of the frame arrives. */
  private final class Busy extends SimpleChannelInboundHandler<ByteBuf> {
    private boolean held;

    @Override
    public void channelReadComplete(ChannelHandlerContext context) throws Exception {
      if (!held) {
        held = true;
        client.getOutputStream().write(frame, FIRST_PART, frame.length - FIRST_PART);
        Thread.sleep(STALL.multipliedBy(4).toMillis());
      }
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, ByteBuf bytes) {
      passedOn.complete(ByteBufUtil.getBytes(bytes));
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
      passedOn.completeExceptionally(new AssertionError("The client was dismissed."));
    }
  }
}
