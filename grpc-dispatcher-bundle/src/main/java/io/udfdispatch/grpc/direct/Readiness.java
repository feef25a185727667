package io.udfdispatch.grpc.direct;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.grpc.ConnectivityState;
import io.grpc.ManagedChannel;
import io.netty.channel.EventLoop;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * Finds the moment at which a starting worker is ready, which is when the channel is READY: the
 * worker has then answered in HTTP/2. A file at the socket's path only says that it is worth
 * trying. Runs on the event loop, until the channel is ready or shut down.
 */
final class Readiness {
  /** gRPC's own back-off starts at a second, which is longer than most workers take to start. */
  private static final long RETRY_MILLIS = 10;

  private final ManagedChannel channel;
  private final Endpoint endpoint;
  private final EventLoop loop;
  private final CompletableFuture<@Nullable Void> ready = new CompletableFuture<>();

  private Readiness(ManagedChannel channel, Endpoint endpoint, EventLoop loop) {
    this.channel = channel;
    this.endpoint = endpoint;
    this.loop = loop;
  }

  static CompletionStage<?> of(ManagedChannel channel, Endpoint endpoint, EventLoop loop) {
    Readiness readiness = new Readiness(channel, endpoint, loop);
    readiness.watch();
    readiness.retry();
    return readiness.ready;
  }

  // The first attempt is made before the worker can be listening. It loads gRPC's classes
  // meanwhile.
  private void watch() {
    ConnectivityState state = channel.getState(true);
    switch (state) {
      case READY -> ready.complete(null);
      case SHUTDOWN -> ready.cancel(false);
      default -> channel.notifyWhenStateChanged(state, this::watch);
    }
  }

  private void retry() {
    if (ready.isDone()) {
      return;
    }
    if (endpoint.mayBeListening()) {
      channel.resetConnectBackoff();
    }
    var unused = loop.schedule(this::retry, RETRY_MILLIS, MILLISECONDS);
  }
}
