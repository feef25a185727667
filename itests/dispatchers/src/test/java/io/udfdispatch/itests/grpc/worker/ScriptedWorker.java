package io.udfdispatch.itests.grpc.worker;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.protobuf.Message;
import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.Server;
import io.grpc.ServerServiceDefinition;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.protobuf.ProtoUtils;
import io.grpc.stub.ServerCalls;
import io.grpc.stub.StreamObserver;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerDomainSocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnixDomainSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.apache.spark.udf.worker.HeartbeatResponse;
import org.apache.spark.udf.worker.ShutdownResponse;
import org.apache.spark.udf.worker.UdfRequest;
import org.apache.spark.udf.worker.UdfResponse;
import org.apache.spark.udf.worker.WorkerRequest;
import org.apache.spark.udf.worker.WorkerResponse;

/**
 * A worker on stock grpc-java that does what each session's {@link Script} says, right or wrong.
 *
 * <p>Its arguments are a {@link Journal}'s file, any of the options below, and the host's own four.
 */
public final class ScriptedWorker {
  /** Lifts gRPC's stock limit of 4 MiB. */
  public static final String LARGE_MESSAGES = "--large-messages";

  /** Serves gRPC, but not the protocol. */
  public static final String NO_SERVICE = "--no-service";

  /** Outlives both Shutdown and SIGTERM. */
  public static final String STUBBORN = "--stubborn";

  private static final String SERVICE = "org.apache.spark.udf.worker.UdfWorker";

  private final Journal journal;
  private final List<String> arguments;
  private final CountDownLatch shutdown = new CountDownLatch(1);

  private ScriptedWorker(Journal journal, List<String> arguments) {
    this.journal = journal;
    this.arguments = arguments;
  }

  public static void main(String[] arguments) throws IOException, InterruptedException {
    new ScriptedWorker(new Journal(Path.of(arguments[0])), List.of(arguments)).serve();
  }

  private void serve() throws IOException, InterruptedException {
    String connection = arguments.get(arguments.indexOf("--connection") + 1);
    journal.note("pid " + ProcessHandle.current().pid());
    journal.note("connection " + connection);
    journal.note("token " + System.getenv("UDF_DISPATCH_TOKEN"));
    if (arguments.contains(STUBBORN)) {
      Runtime.getRuntime().addShutdownHook(new Thread(this::ignoreSigterm));
    }
    NettyServerBuilder builder = listeningAt(connection).directExecutor();
    if (arguments.contains(LARGE_MESSAGES)) {
      builder.maxInboundMessageSize(Integer.MAX_VALUE);
    }
    if (!arguments.contains(NO_SERVICE)) {
      builder.addService(service());
    }
    Server server = builder.build().start();
    shutdown.await();
    if (!arguments.contains(STUBBORN)) {
      server.shutdown().awaitTermination(5, SECONDS);
      Runtime.getRuntime().halt(0);
    }
  }

  private void ignoreSigterm() {
    journal.note("signal SIGTERM");
    Script.hang();
  }

  private static NettyServerBuilder listeningAt(String connection) {
    NettyServerBuilder builder =
        connection.matches("\\d+")
            ? NettyServerBuilder.forAddress(
                    new InetSocketAddress(
                        InetAddress.getLoopbackAddress(), Integer.parseInt(connection)))
                .channelType(NioServerSocketChannel.class)
            : NettyServerBuilder.forAddress(UnixDomainSocketAddress.of(connection))
                .channelType(NioServerDomainSocketChannel.class)
                .withChildOption(ChannelOption.SO_KEEPALIVE, null);
    EventLoopGroup loop = new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());
    return builder.bossEventLoopGroup(loop).workerEventLoopGroup(loop);
  }

  private ServerServiceDefinition service() {
    return ServerServiceDefinition.builder(SERVICE)
        .addMethod(
            method(
                "Execute",
                MethodType.BIDI_STREAMING,
                UdfRequest.getDefaultInstance(),
                UdfResponse.getDefaultInstance()),
            (call, headers) -> {
              Wire wire = new Wire(call, headers, journal);
              new Thread(new Script(wire)).start();
              return wire;
            })
        .addMethod(
            method(
                "Manage",
                MethodType.UNARY,
                WorkerRequest.getDefaultInstance(),
                WorkerResponse.getDefaultInstance()),
            ServerCalls.asyncUnaryCall(this::manage))
        .build();
  }

  private void manage(WorkerRequest request, StreamObserver<WorkerResponse> answer) {
    journal.note("manage " + request.getManageCase());
    WorkerResponse.Builder response = WorkerResponse.newBuilder();
    if (request.hasShutdown()) {
      response.setShutdown(ShutdownResponse.newBuilder().setSessionsSettled(true));
      shutdown.countDown();
    } else {
      response.setHeartbeat(HeartbeatResponse.getDefaultInstance());
    }
    answer.onNext(response.build());
    answer.onCompleted();
  }

  private static <Q extends Message, A extends Message> MethodDescriptor<Q, A> method(
      String name, MethodType type, Q request, A answer) {
    return MethodDescriptor.newBuilder(
            ProtoUtils.marshaller(request), ProtoUtils.marshaller(answer))
        .setFullMethodName(SERVICE + "/" + name)
        .setType(type)
        .build();
  }
}
