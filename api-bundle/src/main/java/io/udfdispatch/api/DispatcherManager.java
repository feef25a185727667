package io.udfdispatch.api;

import org.osgi.annotation.versioning.ProviderType;

/**
 * The one entry point, published as an OSGi service: picks a dispatcher for a specification and
 * runs functions through it.
 *
 * <pre>{@code
 * try (WorkerSession session = manager.open(specification, WorkerScope.DEFAULT, udf)) {
 *   for (Optional<ByteBuffer> batch; (batch = session.pull(input)).isPresent(); ) {
 *     consume(batch.get());
 *   }
 * }
 * }</pre>
 *
 * <p>Thread-safe. Once the manager has stopped, {@link #open} and {@link #explain} fail with {@link
 * UdfException.Kind#UNAVAILABLE}, {@link #release} does nothing and the snapshot lists nothing.
 */
@ProviderType
public interface DispatcherManager {
  /**
   * Starts one execution of a function. The caller must close the session.
   *
   * <p>Blocks until a worker is connected, which may include installing its environment, or waiting
   * for a dispatcher that is being replaced. It does not wait for the worker to load the function:
   * a failure to do that is thrown by the session. An interrupt ends the wait with {@link
   * UdfException.Kind#CANCELLED} and leaves the flag set.
   *
   * @throws UdfException if no dispatcher takes the specification, or no worker can be had
   */
  WorkerSession open(WorkerSpecification specification, WorkerScope scope, Udf udf);

  /**
   * Cancels the scope's sessions, and frees its workers and each dispatcher that no other scope
   * uses. Returns without waiting for processes to end. The scope may be used again afterwards.
   */
  void release(WorkerScope scope);

  /**
   * Cancels the session with this {@link Snapshot.Session#id}, as {@link WorkerSession#cancel}
   * does, and returns at once. Returns false if there is none.
   */
  boolean cancel(long sessionId);

  /** Says which factory the specification would get now, and why. Starts nothing. */
  Selection explain(WorkerSpecification specification);

  /**
   * Tells each {@link ActivityListener} of a call. It is for the platform's own bundles that make
   * calls within sessions, as handles do. Never throws.
   *
   * @since 1.1
   */
  void reportCall(ActivityListener.CallEnd call);

  /** Returns the state at one moment. Waits for no worker. */
  Snapshot snapshot();
}
