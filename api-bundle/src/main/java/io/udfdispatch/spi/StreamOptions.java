package io.udfdispatch.spi;

import io.udfdispatch.api.WorkerScope;
import org.osgi.annotation.versioning.ProviderType;

/** What a dispatcher needs to know about the session that a stream is for. Immutable. */
@ProviderType
public interface StreamOptions {
  /** Whose work it is. A local worker must never serve two scopes. */
  WorkerScope scope();

  /** The function's name, for errors and logs. */
  String function();

  /**
   * The largest batch to accept from the worker. Refuse a larger one before allocating for it, with
   * a failure of the kind {@code LIMIT}.
   */
  int maxMessageBytes();

  /**
   * Whether this stream replaces one that failed with a {@link StaleWorkerException}. It should
   * then get a newly started worker, since other idle ones may be dead too.
   *
   * @since 1.1
   */
  default boolean needsNewWorker() {
    return false;
  }
}
