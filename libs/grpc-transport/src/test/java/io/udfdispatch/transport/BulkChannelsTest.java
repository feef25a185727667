package io.udfdispatch.transport;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.grpc.CallOptions;
import io.grpc.ManagedChannel;
import io.grpc.MethodDescriptor;
import io.grpc.Server;
import io.grpc.ServerServiceDefinition;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.ServerCalls;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFactory;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.codec.http2.Http2ConnectionHandler;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Random;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A release of gRPC that hid its handler from the tuner would only be slower, but for these. */
class BulkChannelsTest {
  private static final int STOCK_FRAME_BYTES = 16 << 10;
  private static final MethodDescriptor<byte[], byte[]> ECHO =
      MethodDescriptor.newBuilder(new Bytes(), new Bytes())
          .setType(MethodDescriptor.MethodType.UNARY)
          .setFullMethodName("Test/Echo")
          .build();

  private final EventLoopGroup loops =
      new MultiThreadIoEventLoopGroup(2, NioIoHandler.newFactory());
  private final AtomicReference<Channel> socket = new AtomicReference<>();
  private Server server;
  private ManagedChannel client;

  @AfterEach
  void stop() {
    client.shutdownNow();
    server.shutdownNow();
    loops.shutdownGracefully(0, 5, SECONDS).awaitUninterruptibly(10, SECONDS);
  }

  @ParameterizedTest(name = "client {0}, server {1}")
  @CsvSource({"true, true", "true, false", "false, true"})
  void aFittedEndGetsLargeFramesFromAnyPeerAndMessagesStayWhole(
      boolean fitClient, boolean fitServer) throws Exception {
    serve(fitServer);
    connect(fitClient ? BulkChannels.connecting(NioSocketChannel.class) : NioSocketChannel::new);

    for (int size : new int[] {1, 3 << 20, ConnectionTuner.FRAME_BYTES, 0, (1 << 20) + 7}) {
      byte[] message = new byte[size];
      new Random(size).nextBytes(message);
      CallOptions patient = CallOptions.DEFAULT.withDeadlineAfter(30, SECONDS);
      assertThat(ClientCalls.blockingUnaryCall(client, ECHO, patient, message)).isEqualTo(message);
    }

    var http2 = socket.get().pipeline().get(Http2ConnectionHandler.class);
    assertThat(http2.encoder().configuration().frameSizePolicy().maxFrameSize())
        .isEqualTo(fitServer ? ConnectionTuner.FRAME_BYTES : STOCK_FRAME_BYTES);
    assertThat(http2.decoder().localSettings().maxFrameSize())
        .isEqualTo(fitClient ? ConnectionTuner.FRAME_BYTES : STOCK_FRAME_BYTES);
  }

  private void serve(boolean fitted) throws IOException {
    ServerCalls.UnaryMethod<byte[], byte[]> echo =
        (message, out) -> {
          out.onNext(message);
          out.onCompleted();
        };
    server =
        NettyServerBuilder.forAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
            .channelFactory(
                fitted
                    ? BulkChannels.listening(NioServerSocketChannel.class)
                    : NioServerSocketChannel::new)
            .bossEventLoopGroup(loops)
            .workerEventLoopGroup(loops)
            .addService(
                ServerServiceDefinition.builder("Test")
                    .addMethod(ECHO, ServerCalls.asyncUnaryCall(echo))
                    .build())
            .build()
            .start();
  }

  private void connect(ChannelFactory<Channel> sockets) {
    client =
        NettyChannelBuilder.forAddress(server.getListenSockets().get(0))
            .channelFactory(() -> socket.updateAndGet(earlier -> sockets.newChannel()))
            .eventLoopGroup(loops)
            .usePlaintext()
            .build();
  }

  private static final class Bytes implements MethodDescriptor.Marshaller<byte[]> {
    @Override
    public InputStream stream(byte[] message) {
      return new ByteArrayInputStream(message);
    }

    @Override
    public byte[] parse(InputStream stream) {
      try {
        return stream.readAllBytes();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
