package io.udfdispatch.grpc.netty;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.grpc.ManagedChannel;
import io.grpc.netty.NettyChannelBuilder;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.udfdispatch.support.Deadline;
import io.udfdispatch.transport.SocketTransport;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A gRPC channel that is built, used and shut down on one event loop. The loop is also its executor
 * and its timer, so none of gRPC's shared threads, which outlive their users, is ever started.
 */
public final class LoopChannel {
  private static final Logger LOG = LoggerFactory.getLogger(LoopChannel.class);
  private static final Duration SHUTDOWN = Duration.ofSeconds(5);

  /** What a worker may send ahead of the manager's requests, and gRPC therefore holds. */
  private static final int WINDOW_BYTES = 4 << 20;

  private final EventLoops loops;
  private final EventLoop loop;
  private volatile @Nullable ManagedChannel channel;

  public LoopChannel(EventLoops loops) {
    this.loops = loops;
    loop = loops.next();
  }

  public EventLoop loop() {
    return loop;
  }

  /** Builds the channel from a start that says where it leads. Call it once, from any thread. */
  public CompletableFuture<ManagedChannel> build(
      Function<SocketTransport, NettyChannelBuilder> start) {
    return CompletableFuture.supplyAsync(() -> finish(start.apply(loops.transport())), loop);
  }

  private ManagedChannel finish(NettyChannelBuilder builder) {
    ManagedChannel built =
        builder
            .withOption(ChannelOption.ALLOCATOR, loops.allocator())
            .eventLoopGroup(loop)
            .directExecutor()
            .offloadExecutor(loop)
            .flowControlWindow(WINDOW_BYTES)
            // A retry would keep a copy of what is sent, and could run a function twice.
            .disableRetry()
            // Thirty days or more turns idling off. The channel's owner decides when it goes.
            .idleTimeout(30, DAYS)
            .build();
    channel = built;
    return built;
  }

  /** The channel, once it has been built. */
  public ManagedChannel get() {
    return requireNonNull(channel);
  }

  /** Returns when its connections are closed. {@code peer} names it in a warning. */
  public void close(String peer) {
    Deadline deadline = Deadline.after(SHUTDOWN);
    // Queued behind the task that builds the channel, so it cannot miss it.
    deadline.await(CompletableFuture.runAsync(this::shutDown, loop));
    ManagedChannel built = channel;
    if (built != null && !deadline.await(nanos -> built.awaitTermination(nanos, NANOSECONDS))) {
      LOG.warn("The channel to {} has not terminated.", peer);
    }
  }

  private void shutDown() {
    ManagedChannel built = channel;
    if (built != null) {
      built.shutdownNow();
    }
  }
}
