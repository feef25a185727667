package io.udfdispatch.grpc.direct;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.grpc.ManagedChannel;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.udfdispatch.grpc.call.BufferPool;
import io.udfdispatch.grpc.call.WorkerChannel;
import io.udfdispatch.grpc.netty.EventLoops;
import io.udfdispatch.protocol.ManageCodec;
import io.udfdispatch.spi.StreamListener;
import io.udfdispatch.spi.StreamOptions;
import io.udfdispatch.spi.WorkerStream;
import io.udfdispatch.supervisor.WorkerConnection;
import io.udfdispatch.support.Deadline;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The gRPC channel to one local worker. It is built, used and shut down on one event loop. */
final class DirectConnection implements WorkerConnection {
  private static final Logger LOG = LoggerFactory.getLogger(DirectConnection.class);
  private static final String TOKEN_VARIABLE = "UDF_DISPATCH_TOKEN";
  private static final Duration SHUTDOWN = Duration.ofSeconds(5);

  /** What the worker may send ahead of the manager's requests, and gRPC therefore holds. */
  private static final int WINDOW_BYTES = 4 << 20;

  private final Endpoint endpoint;
  private final EventLoop loop;
  private final EventLoops loops;

  /**
   * One for each worker, so that a recycled buffer never holds another scope's data. Only open
   * streams keep it, so idle workers cost no heap.
   */
  private WeakReference<BufferPool> buffers = new WeakReference<>(null);

  private volatile @Nullable ManagedChannel channel;

  DirectConnection(Endpoint endpoint, EventLoop loop, EventLoops loops) {
    this.endpoint = endpoint;
    this.loop = loop;
    this.loops = loops;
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
    return CompletableFuture.supplyAsync(this::build, loop)
        .thenComposeAsync(built -> Readiness.of(built, endpoint, loop), loop);
  }

  private ManagedChannel build() {
    ManagedChannel built =
        loops
            .transport()
            .channelTo(endpoint.address())
            .withOption(ChannelOption.ALLOCATOR, loops.allocator())
            .eventLoopGroup(loop)
            .directExecutor()
            .offloadExecutor(loop)
            .usePlaintext()
            // The default is the socket's path, which strict servers reject.
            .overrideAuthority("localhost")
            .flowControlWindow(WINDOW_BYTES)
            // A retry would keep a copy of what is sent, and could run a function twice.
            .disableRetry()
            // Thirty days or more turns idling off. The supervisor decides when a worker goes.
            .idleTimeout(30, TimeUnit.DAYS)
            .build();
    channel = built;
    return built;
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
    return new WorkerChannel(requireNonNull(channel), loop, endpoint.token(), buffers());
  }

  private synchronized BufferPool buffers() {
    BufferPool pool = buffers.get();
    if (pool == null) {
      pool = new BufferPool();
      buffers = new WeakReference<>(pool);
    }
    return pool;
  }

  @Override
  public void close() {
    try {
      Deadline deadline = Deadline.after(SHUTDOWN);
      // Queued behind the task that builds the channel, so it cannot miss it.
      deadline.await(CompletableFuture.runAsync(this::shutDownChannel, loop));
      ManagedChannel built = channel;
      if (built != null && !deadline.await(nanos -> built.awaitTermination(nanos, NANOSECONDS))) {
        LOG.warn("The channel to {} has not terminated.", address());
      }
    } finally {
      endpoint.release();
    }
  }

  private void shutDownChannel() {
    ManagedChannel built = channel;
    if (built != null) {
      built.shutdownNow();
    }
  }
}
