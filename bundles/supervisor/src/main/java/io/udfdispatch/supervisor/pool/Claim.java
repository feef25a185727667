package io.udfdispatch.supervisor.pool;

import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.spi.StreamOptions;
import io.udfdispatch.supervisor.WorkerConnection;
import io.udfdispatch.supervisor.worker.Worker;
import io.udfdispatch.support.Timer.Timeout;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** One session's need of a worker, from its wait to its release. Guarded by the fleet's lock. */
public final class Claim {
  /**
   * Hears what becomes of a claim: from any thread, with no lock held, and perhaps after its end.
   */
  public interface Holder {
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
  final Holder holder;

  Duration waitingSince = Duration.ZERO;
  Timeout timeout = Timeout.NONE;
  @Nullable Member member;

  /** Runs from when it was first kept from a shared worker, so that the worker could come free. */
  Timeout holdBack = Timeout.NONE;

  /** Whether that time is over. */
  boolean heldBackEnough;

  /** Does nothing until it is given to {@link Pool#request}. */
  public Claim(Pool pool, StreamOptions options, Holder holder) {
    this.pool = pool;
    scope = options.scope();
    function = options.function();
    needsNewWorker = options.needsNewWorker();
    this.holder = holder;
  }
}
