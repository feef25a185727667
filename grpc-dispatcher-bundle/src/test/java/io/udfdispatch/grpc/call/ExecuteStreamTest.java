package io.udfdispatch.grpc.call;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.Server;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerServiceDefinition;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.NettyServerBuilder;
import io.netty.channel.DefaultEventLoop;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.spi.StreamListener;
import io.udfdispatch.spi.StreamOptions;
import io.udfdispatch.transport.RawMethods;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.lang.reflect.Proxy;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** A failure that no listener hears would leave its session waiting for ever. */
class ExecuteStreamTest {
  private record Options(WorkerScope scope, String function, int maxMessageBytes)
      implements StreamOptions {}

  /** The channel is shut down before it has connected to anything. */
  private static UdfException failureOnAChannelThatIsDown(Explainer explainer) throws Exception {
    ManagedChannel channel =
        NettyChannelBuilder.forAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
            .usePlaintext()
            .directExecutor()
            .build()
            .shutdownNow();
    return failureOn(channel, explainer);
  }

  private static UdfException failureOn(ManagedChannel channel, Explainer explainer)
      throws Exception {
    CompletableFuture<Object> heard = new CompletableFuture<>();
    StreamListener listener =
        (StreamListener)
            Proxy.newProxyInstance(
                StreamListener.class.getClassLoader(),
                new Class<?>[] {StreamListener.class},
                (proxy, method, arguments) -> heard.complete(arguments[0]));
    DefaultEventLoop loop = new DefaultEventLoop();
    try {
      new WorkerChannel(channel, loop, Optional.empty(), new ScopeBuffers().pool(), explainer)
          .execute(new Options(WorkerScope.DEFAULT, "f", 1024), listener)
          .request();
      return (UdfException) heard.get(30, SECONDS);
    } finally {
      channel.shutdownNow();
      loop.shutdownGracefully(0, 5, SECONDS).await(10, SECONDS);
    }
  }

  @Test
  void callThatIsClosedFromInsideItsStartIsATransportFailure() throws Exception {
    assertThat(failureOnAChannelThatIsDown(Explainer.NONE).kind()).isEqualTo(Kind.TRANSPORT);
  }

  @Test
  void explanationThatThrowsStillEndsTheSession() throws Exception {
    Explainer broken =
        (status, function, connection) -> {
          throw new IllegalStateException("no words");
        };

    assertThat(failureOnAChannelThatIsDown(broken)).hasMessageContaining("no words");
  }

  @Test
  void compressedMessageThatGrowsBeyondTheLimitIsALimit() throws Exception {
    ServerCallHandler<InputStream, InputStream> inflating =
        (call, headers) -> {
          call.setCompression("gzip");
          call.sendHeaders(new Metadata());
          call.sendMessage(new ByteArrayInputStream(new byte[CallFailures.STOCK_LIMIT + 1]));
          return new ServerCall.Listener<>() {};
        };
    Server server =
        NettyServerBuilder.forAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
            .addService(
                ServerServiceDefinition.builder("org.apache.spark.udf.worker.UdfWorker")
                    .addMethod(RawMethods.EXECUTE, inflating)
                    .build())
            .build()
            .start();
    try {
      ManagedChannel channel =
          NettyChannelBuilder.forAddress(server.getListenSockets().get(0)).usePlaintext().build();

      UdfException failure = failureOn(channel, Explainer.NONE);

      assertThat(failure).hasMessageContaining("raise maxMessageBytes");
      assertThat(failure.kind()).isEqualTo(Kind.LIMIT);
    } finally {
      server.shutdownNow().awaitTermination(10, SECONDS);
    }
  }
}
