package io.udfdispatch.grpc.direct;

import io.grpc.netty.NettyChannelBuilder;
import io.udfdispatch.grpc.call.Explainer;
import io.udfdispatch.grpc.call.ScopeBuffers;
import io.udfdispatch.grpc.call.WorkerChannel;
import io.udfdispatch.grpc.netty.LoopChannel;
import io.udfdispatch.protocol.ManageCodec;
import io.udfdispatch.spi.StreamListener;
import io.udfdispatch.spi.StreamOptions;
import io.udfdispatch.spi.WorkerStream;
import io.udfdispatch.supervisor.WorkerConnection;
import io.udfdispatch.transport.SocketTransport;
import java.util.Map;
import java.util.concurrent.CompletionStage;

/** The gRPC channel to one local worker, which serves one scope. */
final class DirectConnection implements WorkerConnection {
  private static final String TOKEN_VARIABLE = "UDF_DISPATCH_TOKEN";

  private final Endpoint endpoint;
  private final LoopChannel channel;
  private final ScopeBuffers buffers = new ScopeBuffers();

  DirectConnection(Endpoint endpoint, LoopChannel channel) {
    this.endpoint = endpoint;
    this.channel = channel;
  }

  @Override
  public String address() {
    return endpoint.argument();
  }

  @Override
  public Map<String, String> environment() {
    // Always set: a worker would otherwise inherit the token of a host that is itself a worker.
    return Map.of(TOKEN_VARIABLE, endpoint.token().orElse(""));
  }

  @Override
  public CompletionStage<?> connect() {
    return channel
        .build(this::toEndpoint)
        .thenComposeAsync(built -> Readiness.of(built, endpoint, channel.loop()), channel.loop());
  }

  private NettyChannelBuilder toEndpoint(SocketTransport transport) {
    NettyChannelBuilder builder =
        NettyChannelBuilder.forAddress(transport.convert(endpoint.address()))
            .usePlaintext()
            // The default is the socket's path, which strict servers reject.
            .overrideAuthority("localhost");
    return endpoint.useSockets(builder, transport);
  }

  @Override
  public WorkerStream open(StreamOptions options, StreamListener listener) {
    return worker().execute(options, listener);
  }

  @Override
  public CompletionStage<Map<String, String>> heartbeat() {
    return worker().manage(ManageCodec.heartbeat()).thenApply(ManageCodec::heartbeatAnswer);
  }

  @Override
  public CompletionStage<?> shutdown(String reason) {
    return worker().manage(ManageCodec.shutdown(reason)).thenApply(ManageCodec::shutdownAnswer);
  }

  private WorkerChannel worker() {
    return new WorkerChannel(
        channel.get(), channel.loop(), endpoint.token(), buffers.pool(), Explainer.NONE);
  }

  @Override
  public void close() {
    channel.close(address());
  }
}
