package io.udfdispatch.worker.grpc;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.grpc.MethodDescriptor;
import io.grpc.Server;
import io.grpc.ServerServiceDefinition;
import io.grpc.netty.NettyServerBuilder;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.udfdispatch.transport.BulkChannels;
import io.udfdispatch.transport.SocketTransport;
import io.udfdispatch.worker.protocol.Worker;
import io.udfdispatch.worker.run.MessageLimit;
import java.io.IOException;
import java.nio.ByteBuffer;

/** The protocol's gRPC service, with the limits that it has wherever it listens. */
final class WorkerService {
  private static final String SERVICE = "org.apache.spark.udf.worker.UdfWorker";
  private static final int WINDOW_BYTES = 4 << 20;

  /**
   * Beyond this gRPC resets the stream and gives no reason, so it is the most that any session can
   * ask for. {@link RequestReader} applies each session's own limit.
   */
  private static final int MAX_MESSAGE_BYTES = MessageLimit.HIGHEST.longestMessage();

  private WorkerService() {}

  /** {@code token} is what callers must present, or empty if they need none. */
  static Server start(
      NettyServerBuilder builder,
      EventLoopGroup loops,
      Worker worker,
      String token,
      ManageCall.Shutdown shutdown)
      throws IOException {
    if (!token.isEmpty()) {
      builder.intercept(new TokenCheck(token));
    }
    ByteBufAllocator memory = BulkChannels.newAllocator();
    return builder
        .bossEventLoopGroup(loops)
        .workerEventLoopGroup(loops)
        .withChildOption(ChannelOption.ALLOCATOR, memory)
        .directExecutor()
        .flowControlWindow(WINDOW_BYTES)
        .maxInboundMessageSize(MAX_MESSAGE_BYTES)
        .permitKeepAliveTime(0, SECONDS)
        .permitKeepAliveWithoutCalls(true)
        .addService(definition(worker, new RequestReader(memory), shutdown))
        .build()
        .start();
  }

  private static ServerServiceDefinition definition(
      Worker worker, RequestReader requests, ManageCall.Shutdown shutdown) {
    return ServerServiceDefinition.builder(SERVICE)
        .addMethod(
            method("Execute", MethodDescriptor.MethodType.BIDI_STREAMING, requests),
            (call, headers) -> new ExecuteCall(call, worker))
        .addMethod(
            method("Manage", MethodDescriptor.MethodType.UNARY, new Frames()),
            (call, headers) -> new ManageCall(call, worker, shutdown))
        .build();
  }

  private static <Q> MethodDescriptor<Q, ByteBuffer> method(
      String name, MethodDescriptor.MethodType type, MethodDescriptor.Marshaller<Q> requests) {
    return MethodDescriptor.newBuilder(requests, new Frames())
        .setFullMethodName(MethodDescriptor.generateFullMethodName(SERVICE, name))
        .setType(type)
        .build();
  }

  static EventLoopGroup newLoops(int count, SocketTransport transport) {
    return new MultiThreadIoEventLoopGroup(
        count, new DefaultThreadFactory("udf-worker-io", true), transport.ioHandlers());
  }
}
