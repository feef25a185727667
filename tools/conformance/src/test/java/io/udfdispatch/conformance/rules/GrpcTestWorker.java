package io.udfdispatch.conformance.rules;

import io.grpc.Metadata;
import io.grpc.Server;
import io.grpc.ServerCall;
import io.grpc.ServerServiceDefinition;
import io.grpc.Status;
import io.grpc.netty.NettyServerBuilder;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.socket.nio.NioServerDomainSocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.udfdispatch.conformance.grpc.GrpcConnection;
import io.udfdispatch.conformance.grpc.Methods;
import io.udfdispatch.conformance.wire.Wire;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.UnixDomainSocketAddress;
import org.apache.spark.udf.worker.UdfRequest;
import org.apache.spark.udf.worker.UdfResponse;
import org.apache.spark.udf.worker.WorkerRequest;
import org.apache.spark.udf.worker.WorkerResponse;

/** A real gRPC server that stands for one process. */
final class GrpcTestWorker extends TestWorker {
  private final GrpcConnection connection;
  private final Server server;

  GrpcTestWorker(TestWorkers kind, GrpcConnection connection, EventLoopGroup loop)
      throws IOException {
    super(kind, loop);
    this.connection = connection;
    ServerServiceDefinition service =
        ServerServiceDefinition.builder(Methods.SERVICE)
            .addMethod(Methods.EXECUTE, this::execute)
            .addMethod(Methods.MANAGE, this::manage)
            .build();
    server =
        listeningAt(connection.address())
            .bossEventLoopGroup(loop)
            .workerEventLoopGroup(loop)
            .directExecutor()
            .addService(service)
            .build()
            .start();
  }

  private NettyServerBuilder listeningAt(String address) {
    if (!address.matches("\\d+")) {
      return NettyServerBuilder.forAddress(UnixDomainSocketAddress.of(address))
          .channelType(NioServerDomainSocketChannel.class)
          .withChildOption(ChannelOption.SO_KEEPALIVE, null);
    }
    int port = Integer.parseInt(address);
    NettyServerBuilder builder =
        NettyServerBuilder.forAddress(new InetSocketAddress("127.0.0.1", port))
            .channelType(NioServerSocketChannel.class);
    return has(Defect.IPV4_ONLY) || wire().via(Wire.Route.IPV6).isEmpty()
        ? builder
        : builder.addListenAddress(new InetSocketAddress("::1", port));
  }

  private ServerCall.Listener<UdfRequest> execute(
      ServerCall<UdfRequest, UdfResponse> call, Metadata headers) {
    if (!has(Defect.EXECUTE_WITHOUT_TOKEN) && turnsAway(call, headers)) {
      return new ServerCall.Listener<>() {};
    }
    return open(call);
  }

  private ServerCall.Listener<WorkerRequest> manage(
      ServerCall<WorkerRequest, WorkerResponse> call, Metadata headers) {
    if (has(Defect.MANAGE_WITHOUT_TOKEN) || !turnsAway(call, headers)) {
      call.request(1);
    }
    return new ServerCall.Listener<>() {
      @Override
      public void onMessage(WorkerRequest request) {
        serve(call, request);
      }
    };
  }

  private boolean turnsAway(ServerCall<?, ?> call, Metadata headers) {
    String token = connection.environment().get("UDF_DISPATCH_TOKEN");
    if (token.isEmpty() || ("Bearer " + token).equals(headers.get(Methods.AUTHORIZATION))) {
      return false;
    }
    call.close(Status.UNAUTHENTICATED, new Metadata());
    return true;
  }

  @Override
  void kill() {
    server.shutdownNow();
  }

  @Override
  public Wire wire() {
    return connection.wire();
  }

  @Override
  public void close() {
    connection.close();
    super.close();
  }
}
