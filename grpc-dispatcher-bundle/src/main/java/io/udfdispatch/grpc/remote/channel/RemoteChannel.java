package io.udfdispatch.grpc.remote.channel;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.grpc.ConnectivityState;
import io.grpc.netty.NettyChannelBuilder;
import io.udfdispatch.grpc.call.BufferPool;
import io.udfdispatch.grpc.call.WorkerChannel;
import io.udfdispatch.grpc.netty.EventLoops;
import io.udfdispatch.grpc.netty.LoopChannel;
import io.udfdispatch.grpc.remote.settings.Credentials;
import io.udfdispatch.grpc.remote.settings.RemoteSettings;
import io.udfdispatch.support.Threads;
import io.udfdispatch.transport.SocketTransport;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One gRPC channel, balanced over all the workers of a specification. Thread-safe. */
public final class RemoteChannel {
  private static final Logger LOG = LoggerFactory.getLogger(RemoteChannel.class);
  private static final Duration LOOK_UP_END = Duration.ofSeconds(5);

  private final RemoteSettings settings;
  private final LoopChannel channel;
  private final Reachability reachability;
  private final Threads threads = new Threads("grpc-remote");

  /** {@code onChange} hears, on the event loop, of each change in {@link #reachability}. */
  public RemoteChannel(RemoteSettings settings, EventLoops loops, Runnable onChange) {
    this.settings = settings;
    channel = new LoopChannel(loops);
    reachability = new Reachability(settings, onChange);
  }

  /** Returns when the channel exists. It does not connect before {@link #tryAll}. */
  public void build(Credentials credentials) {
    channel
        .build(transport -> toWorkers(transport, credentials))
        .thenRunAsync(this::watch, channel.loop())
        .join();
  }

  // The builder's other way to a resolver is a registry that all channels share.
  @SuppressWarnings("deprecation")
  private NettyChannelBuilder toWorkers(SocketTransport transport, Credentials credentials) {
    long keepAliveMillis = settings.keepAlive().toMillis();
    NettyChannelBuilder builder =
        NettyChannelBuilder.forTarget(AddressResolver.TARGET, credentials.forChannel())
            .nameResolverFactory(
                new AddressResolver(
                    settings, transport, reachability, task -> threads.start("look-up", task)))
            .defaultLoadBalancingPolicy(WatchedRoundRobin.policy())
            .keepAliveTime(keepAliveMillis, MILLISECONDS)
            .keepAliveTimeout(keepAliveMillis / 2, MILLISECONDS)
            // So that a silent worker is out of the rotation before a session lands on it.
            .keepAliveWithoutCalls(true);
    return transport.useSockets(builder, settings.usesUnixSockets());
  }

  private void watch() {
    ConnectivityState state = channel.get().getState(false);
    reachability.channelIs(state);
    if (state != ConnectivityState.SHUTDOWN) {
      channel.get().notifyWhenStateChanged(state, this::watch);
    }
  }

  public Reachability reachability() {
    return reachability;
  }

  /** Looks the names up and tries each address that is down now, not when gRPC's back-off ends. */
  public void tryAll() {
    channel
        .loop()
        .execute(
            () -> {
              channel.get().resetConnectBackoff();
              channel.get().getState(true);
            });
  }

  /**
   * Runs one of two tasks on the event loop. A call that {@code connected} starts finds a
   * connection, and so cannot wait for one with no bound. It lands on one of the claimed workers.
   */
  public void use(
      Set<String> claimed,
      Optional<String> token,
      BufferPool buffers,
      Consumer<WorkerChannel> connected,
      Runnable lost) {
    RemoteFailures failures = new RemoteFailures(settings, token.isPresent());
    WorkerChannel worker =
        new WorkerChannel(channel.get(), channel.loop(), token, buffers, failures);
    channel
        .loop()
        .execute(
            () -> {
              if (reachability.leadsOnlyTo(claimed)) {
                connected.accept(worker);
              } else {
                lost.run();
              }
            });
  }

  /** Only hangs up. The workers are not ours to shut down. */
  public void close() {
    channel.close(settings.where());
    if (!threads.awaitEnd(LOOK_UP_END).isEmpty()) {
      LOG.warn("The look-up of {} has not ended, and is left to end alone.", settings.where());
    }
  }
}
