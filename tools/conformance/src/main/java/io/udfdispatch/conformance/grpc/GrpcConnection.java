package io.udfdispatch.conformance.grpc;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.grpc.ConnectivityState;
import io.grpc.ManagedChannel;
import io.udfdispatch.conformance.process.WireConnection;
import io.udfdispatch.conformance.wire.Wire;
import io.udfdispatch.support.Deadline;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ScheduledExecutorService;
import org.jspecify.annotations.Nullable;

/** The channels to one worker. */
public final class GrpcConnection extends WireConnection {
  private static final Duration TERMINATION = Duration.ofSeconds(5);

  /** gRPC's own back-off starts at a second, and a check may start dozens of workers. */
  private static final long POLL_MILLIS = 25;

  private final String address;
  private final String token;
  private final ManagedChannel channel;
  private final @Nullable ManagedChannel ipv6;
  private final ScheduledExecutorService timer;

  GrpcConnection(
      String address,
      String token,
      ManagedChannel channel,
      @Nullable ManagedChannel ipv6,
      ScheduledExecutorService timer) {
    this.address = address;
    this.token = token;
    this.channel = channel;
    this.ipv6 = ipv6;
    this.timer = timer;
  }

  @Override
  public String address() {
    return address;
  }

  /** Set even if empty, so that the worker does not inherit a token. */
  @Override
  public Map<String, String> environment() {
    return Map.of("UDF_DISPATCH_TOKEN", token);
  }

  @Override
  public CompletionStage<?> connect() {
    CompletableFuture<@Nullable Void> ready = new CompletableFuture<>();
    poll(ready);
    return ready;
  }

  private void poll(CompletableFuture<@Nullable Void> ready) {
    if (channel.isShutdown()) {
      ready.cancel(false);
    } else if (channel.getState(true) == ConnectivityState.READY) {
      ready.complete(null);
    } else {
      channel.resetConnectBackoff();
      var unused = timer.schedule(() -> poll(ready), POLL_MILLIS, MILLISECONDS);
    }
  }

  @Override
  public Wire wire() {
    return new GrpcWire(channel, token, ipv6);
  }

  @Override
  public void close() {
    Deadline deadline = Deadline.after(TERMINATION);
    for (ManagedChannel each : ipv6 == null ? List.of(channel) : List.of(channel, ipv6)) {
      each.shutdownNow();
      deadline.await(nanos -> each.awaitTermination(nanos, NANOSECONDS));
    }
  }
}
