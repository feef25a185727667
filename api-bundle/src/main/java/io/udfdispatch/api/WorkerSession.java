package io.udfdispatch.api;

import java.nio.ByteBuffer;
import java.util.Optional;
import org.osgi.annotation.versioning.ProviderType;

/**
 * One execution of a function: batches in, batches out, and one outcome.
 *
 * <p>A session has no thread. Its input is read inside {@link #pull}, and only one thread may be
 * inside that or {@link #initData} at a time. Every other method may be called from any thread at
 * any time.
 *
 * <p>An interrupt cancels the session. The interrupted call waits for the worker's answer, for at
 * most the cancel time-out, then throws {@link UdfException.Kind#CANCELLED} with the flag still
 * set.
 *
 * <p>After {@link #close}, {@link #pull} throws and {@link #cancel} does nothing. {@link #outcome}
 * and {@link #dispatcher} go on answering, as does {@link #initData} if the function had loaded.
 *
 * <p>A session that nobody refers to any more is cancelled, with a warning in the log, once the
 * garbage collector has found it.
 */
@ProviderType
public interface WorkerSession extends AutoCloseable {
  /**
   * Returns the next output batch, or empty once the function has finished.
   *
   * <p>Output that is waiting is returned first. Otherwise this sends what {@code input} gives for
   * as long as there is room, and waits for output and for more room together. Inputs and outputs
   * are not paired: one pull may take no input, or all of it. Output that the worker sent before it
   * failed is returned before the failure is thrown; a cancel discards it.
   *
   * <p>The batch is read-only, and is lent until the next pull, or until this thread calls {@link
   * #close}. Nothing else invalidates it: not a cancel, a release, the worker's death, nor a close
   * from another thread.
   *
   * @param input asked on this thread, and never again once it has returned {@link Input#END}. If
   *     it throws, the session is cancelled and the same exception is rethrown.
   * @throws UdfException if the session failed, was cancelled or is closed; again on every call
   * @throws IllegalStateException if another call of this method or {@link #initData} is under way
   */
  Optional<ByteBuffer> pull(InputSource input);

  /**
   * Waits until the worker has loaded the function, and returns the read-only data of its answer.
   *
   * @throws UdfException if the session ended first
   */
  Optional<ByteBuffer> initData();

  /**
   * Asks the worker to stop, and returns at once. A worker that does not answer within the cancel
   * time-out is killed. Does nothing if the session already has an outcome.
   */
  void cancel();

  /** How the session ended; empty while it runs. Never blocks. */
  Optional<Outcome> outcome();

  /** The dispatcher that serves this session. */
  DispatcherInfo dispatcher();

  /**
   * Cancels the session unless it has ended, and waits for the outcome, for at most the cancel
   * time-out. Wakes a {@link #pull} or {@link #initData} that is waiting for the worker. Never
   * throws, and may be repeated.
   */
  @Override
  void close();
}
