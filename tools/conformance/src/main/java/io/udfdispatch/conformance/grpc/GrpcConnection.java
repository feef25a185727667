package io.udfdispatch.conformance.grpc;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.grpc.ConnectivityState;
import io.grpc.ManagedChannel;
import io.udfdispatch.conformance.process.WireConnection;
import io.udfdispatch.conformance.wire.Wire;
import io.udfdispatch.support.Deadline;
import java.time.Duration;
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
  private final GrpcWire wire;
  private final ScheduledExecutorService timer;

  /** Owns the wire's channels. */
  GrpcConnection(String address, GrpcWire wire, ScheduledExecutorService timer) {
    this.address = address;
    this.wire = wire;
    this.timer = timer;
  }

  @Override
  public String address() {
    return address;
  }

  /** Set even if empty, so that the worker does not inherit a token. */
  @Override
  public Map<String, String> environment() {
    return Map.of("UDF_DISPATCH_TOKEN", wire.token());
  }

  @Override
  public CompletionStage<?> connect() {
    CompletableFuture<@Nullable Void> ready = new CompletableFuture<>();
    poll(ready);
    return ready;
  }

  private void poll(CompletableFuture<@Nullable Void> ready) {
    ManagedChannel channel = wire.channel();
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
    return wire;
  }

  @Override
  public void close() {
    Deadline deadline = Deadline.after(TERMINATION);
    for (ManagedChannel each : wire.channels()) {
      each.shutdownNow();
      deadline.await(nanos -> each.awaitTermination(nanos, NANOSECONDS));
    }
  }
}
