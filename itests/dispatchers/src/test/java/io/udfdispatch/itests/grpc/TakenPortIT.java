package io.udfdispatch.itests.grpc;

import static io.udfdispatch.itests.grpc.Scripts.expect;
import static io.udfdispatch.itests.grpc.Scripts.failure;
import static io.udfdispatch.itests.grpc.Scripts.input;
import static io.udfdispatch.itests.grpc.Scripts.udf;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.grpc.Attributes;
import io.grpc.HandlerRegistry;
import io.grpc.Server;
import io.grpc.ServerMethodDefinition;
import io.grpc.ServerTransportFilter;
import io.grpc.netty.NettyServerBuilder;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.udfdispatch.api.Command;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.WorkerSession;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.api.WorkerSpecification.Connection;
import io.udfdispatch.fixtures.Background;
import io.udfdispatch.fixtures.Census;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Another program listens on a worker's TCP port. No call, and so no token, may reach it. */
class TakenPortIT {
  @RegisterExtension final Rig rig = new Rig();

  @Test
  void aListenerThatComesBeforeTheWorkerGetsNoCall() throws Exception {
    WorkerSpecification.Builder slow = rig.shell("exec sleep 600").connection(Connection.TCP);
    var opening = Background.call(() -> failure(() -> rig.open(slow, udf("init echo"))));

    try (OtherServer other = new OtherServer(firstPort())) {
      UdfException failure = opening.get();

      assertThat(other.calls).isEmpty();
      assertThat(failure)
          .hasMessageContaining("is neither the worker nor a process that it started");
      assertThat(failure.isRetryable()).isTrue();
    }
  }

  @Test
  void aListenerThatComesAfterTheWorkersServerGetsNoCallOnAReconnect() throws Exception {
    // The server is a child of the worker's process, which outlives it.
    Command server = rig.worker().build().runner().orElseThrow();
    WorkerSpecification.Builder wrapped =
        rig.worker()
            .runner(
                Command.of("sh", "-c", "\"$@\"; exec sleep 600", "sh")
                    .withArguments(server.words())
                    .withEnvironment(server.environment()))
            .connection(Connection.TCP)
            .supportsReuse(true);
    echo(wrapped);
    rig.killWorker();
    Rig.eventually(() -> assertThat(rig.pids()).noneMatch(Census::isRunning));

    try (OtherServer other = new OtherServer(firstPort())) {
      echo(wrapped);

      assertThat(other.connections).hasPositiveValue();
      assertThat(other.calls).isEmpty();
      assertThat(rig.pids()).hasSize(2);
    }
  }

  private void echo(WorkerSpecification.Builder worker) {
    try (WorkerSession session = rig.open(worker, udf("init echo"))) {
      expect(session, input(10), 10);
    }
  }

  private int firstPort() {
    Rig.eventually(() -> assertThat(rig.journal().entries("connection")).isNotEmpty());
    return Integer.parseInt(rig.journal().entries("connection").get(0));
  }

  /** A gRPC server in the test's own process, which notes whatever reaches it. */
  private static final class OtherServer extends HandlerRegistry implements AutoCloseable {
    final List<String> calls = new CopyOnWriteArrayList<>();
    final AtomicInteger connections = new AtomicInteger();
    private final EventLoopGroup loop =
        new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());
    private final Server server;

    OtherServer(int port) throws IOException {
      ServerTransportFilter counter =
          new ServerTransportFilter() {
            @Override
            public Attributes transportReady(Attributes attributes) {
              connections.incrementAndGet();
              return attributes;
            }
          };
      server =
          NettyServerBuilder.forAddress(new InetSocketAddress("127.0.0.1", port))
              .channelType(NioServerSocketChannel.class)
              .bossEventLoopGroup(loop)
              .workerEventLoopGroup(loop)
              .directExecutor()
              .addTransportFilter(counter)
              .fallbackHandlerRegistry(this)
              .build()
              .start();
    }

    @Override
    public ServerMethodDefinition<?, ?> lookupMethod(String name, String authority) {
      calls.add(name);
      return null;
    }

    @Override
    public void close() {
      server.shutdownNow();
      loop.shutdownGracefully(0, 5, SECONDS).awaitUninterruptibly(30, SECONDS);
    }
  }
}
