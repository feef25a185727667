package io.udfdispatch.conformance.rules;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.protobuf.ByteString;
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
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.conformance.grpc.GrpcConnection;
import io.udfdispatch.conformance.grpc.Methods;
import io.udfdispatch.conformance.wire.RunningWorker;
import io.udfdispatch.conformance.wire.Wire;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.UnixDomainSocketAddress;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.spark.udf.worker.HeartbeatResponse;
import org.apache.spark.udf.worker.UdfRequest;
import org.apache.spark.udf.worker.UdfResponse;
import org.apache.spark.udf.worker.WorkerRequest;
import org.apache.spark.udf.worker.WorkerResponse;

/** A real gRPC server that stands for one process. Its state is confined to one event loop. */
final class TestWorker implements RunningWorker {
  final List<ByteString> sharedRows = new ArrayList<>();
  boolean usedUp;
  boolean crashed;

  private final TestWorkers kind;
  private final GrpcConnection connection;
  private final EventLoopGroup loop;
  private final Server server;
  private final Set<TestSession> sessions = new LinkedHashSet<>();
  private final CompletableFuture<UdfException> exit = new CompletableFuture<>();
  private Runnable whenIdle = () -> {};
  private volatile String output = "";

  TestWorker(TestWorkers kind, GrpcConnection connection, EventLoopGroup loop) throws IOException {
    this.kind = kind;
    this.connection = connection;
    this.loop = loop;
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
    TestSession session = new TestSession(this, call);
    sessions.add(session);
    kind.noteStream(sessions.size());
    return session;
  }

  private ServerCall.Listener<WorkerRequest> manage(
      ServerCall<WorkerRequest, WorkerResponse> call, Metadata headers) {
    if (has(Defect.MANAGE_WITHOUT_TOKEN) || !turnsAway(call, headers)) {
      call.request(1);
    }
    return new ServerCall.Listener<>() {
      @Override
      public void onMessage(WorkerRequest request) {
        if (request.hasHeartbeat()) {
          heartbeat(call);
        } else {
          shutdown(call, request.getShutdown().getCancelSessions());
        }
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

  private void heartbeat(ServerCall<WorkerRequest, WorkerResponse> call) {
    if (has(Defect.DIES_AFTER_A_SESSION)) {
      crash();
    } else if (has(Defect.WRONG_HEARTBEAT_BRANCH)) {
      answer(call, Answers.shutdown(true));
    } else if (has(Defect.TEN_THREADS) && sessions.size() >= 10) {
      call.close(Status.RESOURCE_EXHAUSTED, new Metadata());
    } else if (sessions.isEmpty() || !has(Defect.DEAF_DURING_A_SESSION)) {
      answer(
          call,
          WorkerResponse.newBuilder().setHeartbeat(HeartbeatResponse.getDefaultInstance()).build());
    }
  }

  private void shutdown(ServerCall<WorkerRequest, WorkerResponse> call, boolean cancelSessions) {
    if (has(Defect.NO_SHUTDOWN)) {
      call.close(Status.UNIMPLEMENTED, new Metadata());
      return;
    }
    if (has(Defect.SHUTDOWN_BLAMES_THE_USER)) {
      sessions().forEach(session -> session.abort(Answers.userError("Shutting down")));
    } else if (cancelSessions || has(Defect.SHUTDOWN_ALWAYS_CANCELS)) {
      sessions().forEach(session -> session.abort(Answers.workerError("Shutting down")));
    }
    if (!lenient()) {
      boolean denied = has(Defect.NEVER_SETTLED) || has(Defect.SHUTDOWN_ALWAYS_CANCELS);
      answer(call, Answers.shutdown(has(Defect.ALWAYS_SETTLED) || (sessions.isEmpty() && !denied)));
    }
    whenIdle =
        () -> {
          if (lenient()) {
            answer(call, Answers.shutdown(true));
          }
          if (!has(Defect.NEVER_EXITS)) {
            exitWith(has(Defect.EXITS_WITH_FAILURE) ? 1 : 0);
          }
        };
    ended(null);
  }

  private static void answer(ServerCall<?, WorkerResponse> call, WorkerResponse response) {
    call.sendHeaders(new Metadata());
    call.sendMessage(response);
    call.close(Status.OK, new Metadata());
  }

  boolean has(Defect defect) {
    return kind.has(defect);
  }

  boolean lenient() {
    return kind.style() == TestWorkers.Style.LENIENT;
  }

  List<TestSession> sessions() {
    return List.copyOf(sessions);
  }

  void later(Runnable task) {
    loop.schedule(task, 20, MILLISECONDS);
  }

  void ended(TestSession session) {
    sessions.remove(session);
    if (sessions.isEmpty()) {
      Runnable task = whenIdle;
      whenIdle = () -> {};
      task.run();
    }
  }

  void crash() {
    output = "Segmentation fault\nin frame 7";
    crashed = true;
    // Not from within the callback of a stream that it would end.
    loop.execute(server::shutdownNow);
    exitWith(3);
  }

  private void exitWith(int code) {
    exit.complete(
        UdfException.builder(Kind.WORKER_DIED, "The worker exited with code " + code + ".")
            .exitCode(code)
            .build());
  }

  @Override
  public Wire wire() {
    return connection.wire();
  }

  @Override
  public CompletableFuture<UdfException> exit() {
    return exit;
  }

  @Override
  public String lastOutput() {
    return output;
  }

  @Override
  public void close() {
    connection.close();
    server.shutdownNow();
    kind.noteEnd();
  }
}
