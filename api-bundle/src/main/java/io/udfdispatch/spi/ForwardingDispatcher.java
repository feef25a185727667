package io.udfdispatch.spi;

import io.udfdispatch.api.PoolStatus;
import io.udfdispatch.api.WorkerScope;
import java.time.Duration;
import java.util.Optional;
import org.osgi.annotation.versioning.ConsumerType;

/**
 * A dispatcher that passes every call on to another, including the methods that later releases add.
 * Implement it to wrap a dispatcher, and override only what you change.
 *
 * <p>The manager calls either {@link #close} or {@link #handOver}. A wrapper that has something of
 * its own to free must override both.
 *
 * @since 1.1
 */
@ConsumerType
public interface ForwardingDispatcher extends WorkerDispatcher {
  /** The dispatcher that gets the calls. */
  WorkerDispatcher delegate();

  @Override
  default WorkerStream open(StreamOptions options, StreamListener listener) {
    return delegate().open(options, listener);
  }

  @Override
  default void release(WorkerScope scope) {
    delegate().release(scope);
  }

  @Override
  default Optional<PoolStatus> pool() {
    return delegate().pool();
  }

  @Override
  default long maxQueuedBytes() {
    return delegate().maxQueuedBytes();
  }

  @Override
  default String description() {
    return delegate().description();
  }

  @Override
  default void handOver(Duration patience) {
    delegate().handOver(patience);
  }

  @Override
  default void close() {
    delegate().close();
  }
}
