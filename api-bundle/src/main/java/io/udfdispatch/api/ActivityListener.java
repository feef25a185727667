package io.udfdispatch.api;

import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.osgi.annotation.versioning.ConsumerType;
import org.osgi.annotation.versioning.ProviderType;

/**
 * Hears of what a {@link Snapshot} would miss. Register it as an OSGi service.
 *
 * <p>Calls overlap, and come on callers' threads and on event loops, so they must not block. What
 * they throw is logged. Keep a failure's text and not the failure, whose stack trace holds on to a
 * dispatcher's classes.
 */
@ConsumerType
public interface ActivityListener {
  /** Once for each call of {@link DispatcherManager#open}, whether or not it got a worker. */
  default void sessionEnded(SessionEnd session) {}

  /**
   * Once for each call that is {@linkplain DispatcherManager#reportCall reported}, as a handle's
   * are.
   *
   * @since 1.1
   */
  default void callEnded(CallEnd call) {}

  /** A supervised worker is ready, so long after the host decided to start it. */
  default void workerStarted(WorkerSpecification specification, Duration startTime) {}

  /** A supervised worker's processes are gone, whether or not it was ever ready. */
  default void workerEnded(WorkerEnd worker) {}

  /** How a session went. Immutable. */
  @ProviderType
  interface SessionEnd {
    WorkerSpecification specification();

    WorkerScope scope();

    /** The function's {@link Udf#name}. */
    String function();

    /** Empty if it was refused before one was chosen. */
    Optional<FactoryInfo> factory();

    /** From the call of {@code open} until it had a worker, or gave up. */
    Duration waited();

    /** From the call of {@code open} until its outcome. */
    Duration duration();

    /** As in {@link Outcome#failure}. */
    Optional<UdfException> failure();

    /** As in {@link Outcome#metrics}. */
    Map<String, String> metrics();
  }

  /**
   * How one of the many calls went that a session may carry. Do not keep it.
   *
   * @since 1.1
   */
  @ProviderType
  interface CallEnd {
    WorkerScope scope();

    /** The function's {@link Udf#name}. */
    String function();

    /** From its start, through any wait, to its end. */
    Duration duration();

    /** Empty if it got its result. */
    Optional<UdfException> failure();
  }

  /** How a worker ended. Immutable. */
  @ProviderType
  interface WorkerEnd {
    /** As in {@link PoolStatus.Worker#id}. */
    String id();

    WorkerSpecification specification();

    /** Empty for a spare. */
    Optional<WorkerScope> scope();

    Cause cause();

    /** Empty if the host ended a worker that had shown no fault of its own. */
    Optional<UdfException> failure();

    /** How many sessions were told of that failure. */
    int sessions();
  }

  /** Why a worker ended. Later releases may add causes. */
  enum Cause {
    /** The host had no more use for it. */
    RETIRED,
    /** The host ended it because a stream broke, as when a cancel goes unanswered. */
    DISCARDED,
    FAILED_TO_START,
    EXITED,
    /** A signal that the host did not send, such as SIGSEGV. */
    SIGNALLED,
    /** It outgrew its cap on memory. */
    TOO_LARGE,
    HUNG
  }
}
