package io.udfdispatch.supervisor.pool;

import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.spi.StreamOptions;
import io.udfdispatch.supervisor.WorkerConnection;
import io.udfdispatch.supervisor.worker.Worker;
import io.udfdispatch.support.Timer.Timeout;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * One stream's request for a worker, from the start of its wait until it gives the worker back.
 * Guarded by the scheduler's lock.
 */
public final class Claim {
  /**
   * Is told what happens to a claim. It is called from any thread, with no lock held, and may be
   * called after the claim's release.
   */
  public interface Listener {
    /**
     * The worker is ready for the session.
     *
     * @param warm whether it was ready before the claim, and so may have died unnoticed
     */
    void onWorker(Worker worker, WorkerConnection connection, boolean warm);

    /** The worker has died. Its connection may yet deliver what it sent last. */
    void onDeath(UdfException failure);

    /** There will be no worker, or it has been taken away. */
    void onRefusal(UdfException failure);
  }

  final Pool pool;
  final WorkerScope scope;
  final String function;
  final boolean needsNewWorker;
  final Listener listener;

  Duration waitingSince = Duration.ZERO;
  Timeout timeout = Timeout.NONE;
  @Nullable PooledWorker worker;

  /**
   * Starts when the claim is first kept off a shared worker, so that the worker can finish its
   * sessions and be evicted.
   */
  Timeout holdBack = Timeout.NONE;

  /** Whether {@link #holdBack} has expired, so that the claim may join that worker after all. */
  boolean holdBackExpired;

  /** Does nothing until it is given to {@link Pool#request}. */
  public Claim(Pool pool, StreamOptions options, Listener listener) {
    this.pool = pool;
    scope = options.scope();
    function = options.function();
    needsNewWorker = options.needsNewWorker();
    this.listener = listener;
  }
}
