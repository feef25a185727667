package io.udfdispatch.conformance.grpc;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.Status;
import io.udfdispatch.conformance.wire.Call;
import io.udfdispatch.conformance.wire.StreamEvent;
import io.udfdispatch.conformance.wire.Wire;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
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
  public Call execute() {
    return new GrpcCall(channel.newCall(Methods.EXECUTE, CallOptions.DEFAULT), headers());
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

  private static final class GrpcCall implements Call {
    /** The one message that was asked for, and the stream's end. */
    private final BlockingQueue<StreamEvent> events = new ArrayBlockingQueue<>(2);

    private final ClientCall<UdfRequest, UdfResponse> call;
    private boolean requested;

    GrpcCall(ClientCall<UdfRequest, UdfResponse> call, Metadata headers) {
      this.call = call;
      call.start(
          new ClientCall.Listener<>() {
            @Override
            public void onMessage(UdfResponse response) {
              events.add(new StreamEvent.Message(response));
            }

            @Override
            public void onClose(Status status, Metadata trailers) {
              events.add(
                  status.isOk() ? new StreamEvent.End() : new StreamEvent.Broken(words(status)));
            }
          },
          headers);
    }

    @Override
    public void send(UdfRequest request) {
      call.sendMessage(request);
    }

    @Override
    public Optional<StreamEvent> next(Duration limit) throws InterruptedException {
      if (!requested) {
        call.request(1);
      }
      StreamEvent event = events.poll(limit.toNanos(), NANOSECONDS);
      requested = event == null;
      return Optional.ofNullable(event);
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
