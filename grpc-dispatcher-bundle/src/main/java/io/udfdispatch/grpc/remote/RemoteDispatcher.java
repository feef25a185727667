package io.udfdispatch.grpc.remote;

import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.grpc.netty.EventLoops;
import io.udfdispatch.grpc.netty.SharedLoops;
import io.udfdispatch.grpc.remote.channel.RemoteChannel;
import io.udfdispatch.grpc.remote.settings.Credentials;
import io.udfdispatch.grpc.remote.settings.RemoteSettings;
import io.udfdispatch.spi.StreamListener;
import io.udfdispatch.spi.StreamOptions;
import io.udfdispatch.spi.WorkerDispatcher;
import io.udfdispatch.spi.WorkerStream;
import io.udfdispatch.support.SystemTimer;
import io.udfdispatch.support.Threads;
import java.time.Duration;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The remote workers of one specification. It owns the channel and the admission queue's thread.
 */
final class RemoteDispatcher implements WorkerDispatcher {
  private static final Logger LOG = LoggerFactory.getLogger(RemoteDispatcher.class);
  private static final Duration THREAD_END = Duration.ofSeconds(5);

  private final RemoteSettings settings;
  private final Threads threads = new Threads("grpc-remote");
  private final SystemTimer timer = new SystemTimer(threads);
  private final EventLoops loops;
  private final RemoteChannel channel;
  private final ScopeClaims scopes;
  private final AdmissionQueue queue;
  private volatile boolean closed;

  private RemoteDispatcher(
      RemoteSettings settings, Credentials credentials, Claims claims, EventLoops loops) {
    this.settings = settings;
    this.loops = loops;
    channel = new RemoteChannel(settings, loops, () -> onQueueThread(AdmissionQueue::review));
    scopes = new ScopeClaims(settings, claims);
    queue = new AdmissionQueue(settings, credentials, channel, scopes, timer);
  }

  static RemoteDispatcher start(RemoteSettings settings, Claims claims) {
    Credentials credentials = new Credentials(settings);
    EventLoops loops = SharedLoops.acquire();
    try {
      RemoteDispatcher dispatcher = new RemoteDispatcher(settings, credentials, claims, loops);
      dispatcher.channel.build(credentials);
      return dispatcher;
    } catch (RuntimeException | Error e) {
      SharedLoops.release();
      throw e;
    }
  }

  @Override
  public WorkerStream open(StreamOptions options, StreamListener listener) {
    if (closed) {
      throw UdfException.of(Kind.UNAVAILABLE, "The gRPC dispatcher has stopped.");
    }
    RemoteStream stream =
        new RemoteStream(
            options, listener, ended -> onQueueThread(sessions -> sessions.leave(ended)));
    onQueueThread(sessions -> sessions.arrive(stream));
    return stream;
  }

  @Override
  public void release(WorkerScope scope) {
    onQueueThread(sessions -> sessions.release(scope));
  }

  /** The timer runs tasks without a delay in the order in which they were scheduled. */
  private void onQueueThread(Consumer<AdmissionQueue> task) {
    timer.schedule(Duration.ZERO, () -> task.accept(queue));
  }

  @Override
  public String description() {
    String security = settings.usesTls() ? "mutual TLS" : "plaintext";
    return security + " to " + settings.where() + ", " + loops.transport();
  }

  @Override
  public void close() {
    closed = true;
    timer.close();
    try {
      if (!threads.awaitEnd(THREAD_END).isEmpty()) {
        LOG.warn("The admission queue of {} has not ended.", settings.where());
      }
      // First, so that no call is left on a worker when another scope gets it.
      channel.close();
      scopes.clear();
    } finally {
      SharedLoops.release();
    }
  }
}
