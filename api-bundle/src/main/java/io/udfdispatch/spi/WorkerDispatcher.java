package io.udfdispatch.spi;

import io.udfdispatch.api.PoolStatus;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.WorkerScope;
import java.time.Duration;
import java.util.Optional;
import org.osgi.annotation.versioning.ConsumerType;

/** Supplies streams to the workers of one specification. Must be thread-safe. */
@ConsumerType
public interface WorkerDispatcher extends AutoCloseable {
  /**
   * Begins one stream, and returns without waiting for a worker. The listener hears {@link
   * StreamListener#onReady} once there is one, or {@link StreamListener#onFailure}; either may come
   * before this returns. A stream that replaces one on a {@linkplain StaleWorkerException stale
   * worker} may be opened from inside that one's listener call.
   *
   * @throws UdfException if it is clear at once that there will be no worker
   */
  WorkerStream open(StreamOptions options, StreamListener listener);

  /**
   * Frees what is kept for a scope, without waiting. The manager cancels the scope's streams. May
   * overlap or follow {@link #close}.
   */
  default void release(WorkerScope scope) {}

  /**
   * Its workers, if it keeps any. Must not block. May overlap or follow {@link #close}.
   *
   * <p>A dispatcher with a pool must honour or refuse each {@code pool.} property of its
   * specification. For one without, the manager refuses them all. So one that wraps another must
   * pass this on, as {@link ForwardingDispatcher} does.
   */
  default Optional<PoolStatus> pool() {
    return Optional.empty();
  }

  /**
   * The most input worth queueing in one stream, if the host's own limit is not lower. One batch
   * may always overshoot it. For a transport whose buffers are scarce. Must not block.
   */
  default long maxQueuedBytes() {
    return Long.MAX_VALUE;
  }

  /** How workers are reached, in a few words for a person. Asked once. */
  default String description() {
    return "";
  }

  /**
   * Called in place of {@link #close} when another dispatcher is expected to take over, as in a
   * swap. It must end all that this bundle runs, but may leave what a successor can use, such as an
   * installed environment, with a service that lets go of it after this long.
   */
  default void handOver(Duration patience) {
    close();
  }

  /**
   * Ends every worker, thread and file of this dispatcher, and returns when they are gone. The
   * manager calls it once, on a thread of its own, after closing the streams.
   */
  @Override
  void close();
}
