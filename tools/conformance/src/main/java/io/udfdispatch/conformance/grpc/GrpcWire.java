package io.udfdispatch.conformance.grpc;

import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.Status;
import io.udfdispatch.conformance.wire.Call;
import io.udfdispatch.conformance.wire.StreamEvent;
import io.udfdispatch.conformance.wire.Wire;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.spark.udf.worker.UdfRequest;
import org.apache.spark.udf.worker.UdfResponse;
import org.apache.spark.udf.worker.WorkerRequest;
import org.apache.spark.udf.worker.WorkerResponse;
import org.jspecify.annotations.Nullable;

/**
 * Calls on one channel.
 *
 * @param token empty for none
 * @param ipv6 the channel to the same port of ::1, if there is to be one
 */
record GrpcWire(ManagedChannel channel, String token, @Nullable ManagedChannel ipv6)
    implements Wire {
  List<ManagedChannel> channels() {
    return ipv6 == null ? List.of(channel) : List.of(channel, ipv6);
  }

  @Override
  public Call execute(Consumer<StreamEvent> listener) {
    ClientCall<UdfRequest, UdfResponse> call =
        channel.newCall(Methods.EXECUTE, CallOptions.DEFAULT);
    call.start(
        new ClientCall.Listener<>() {
          @Override
          public void onMessage(UdfResponse response) {
            listener.accept(new StreamEvent.Message(response));
          }

          @Override
          public void onClose(Status status, Metadata trailers) {
            listener.accept(
                status.isOk() ? new StreamEvent.End() : new StreamEvent.Broken(words(status)));
          }
        },
        headers());
    return new GrpcCall(call);
  }

  @Override
  public CompletableFuture<WorkerResponse> manage(WorkerRequest request) {
    CompletableFuture<WorkerResponse> answer = new CompletableFuture<>();
    ClientCall<WorkerRequest, WorkerResponse> call =
        channel.newCall(Methods.MANAGE, CallOptions.DEFAULT);
    call.start(
        new ClientCall.Listener<>() {
          private @Nullable WorkerResponse response;

          @Override
          public void onMessage(WorkerResponse message) {
            response = message;
          }

          @Override
          public void onClose(Status status, Metadata trailers) {
            if (status.isOk() && response != null) {
              answer.complete(response);
            } else {
              answer.completeExceptionally(
                  new IOException(status.isOk() ? "no response" : words(status)));
            }
          }
        },
        headers());
    call.request(1);
    call.sendMessage(request);
    call.halfClose();
    return answer;
  }

  @Override
  public Optional<Wire> via(Route route) {
    return switch (route) {
      case WITHOUT_TOKEN ->
          token.isEmpty() ? Optional.empty() : Optional.of(new GrpcWire(channel, "", null));
      case IPV6 -> Optional.ofNullable(ipv6).map(other -> new GrpcWire(other, token, null));
    };
  }

  private Metadata headers() {
    Metadata headers = new Metadata();
    if (!token.isEmpty()) {
      headers.put(Methods.AUTHORIZATION, "Bearer " + token);
    }
    return headers;
  }

  private static String words(Status status) {
    Throwable cause = status.getCause();
    return "gRPC status "
        + status.getCode()
        + (status.getDescription() == null ? "" : ": " + status.getDescription())
        + (cause == null || cause.getMessage() == null ? "" : ": " + cause.getMessage());
  }

  private record GrpcCall(ClientCall<UdfRequest, UdfResponse> call) implements Call {
    @Override
    public void send(UdfRequest request) {
      call.sendMessage(request);
    }

    @Override
    public void request() {
      call.request(1);
    }

    @Override
    public void halfClose() {
      call.halfClose();
    }

    @Override
    public void drop() {
      call.cancel("Dropped by the check.", null);
    }
  }
}
