package io.udfdispatch.functions;

import io.udfdispatch.api.UdfException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ProviderType;

/**
 * A loaded function. Thread-safe: share one handle between all threads, virtual ones included.
 *
 * <p>Every failure of a call is a {@link UdfException}, and leaves the handle usable. A result of
 * Python's {@code None} is null, unless the result's type is a primitive or an {@code Optional}.
 */
@ProviderType
public interface FunctionHandle<I extends @Nullable Object, O extends @Nullable Object>
    extends AutoCloseable {
  /**
   * Calls the function, and waits for its result, for at most the handle's time-out. An interrupt
   * cancels the call, and leaves the flag set.
   */
  O call(I input);

  /**
   * Starts a call, and never blocks or throws. The input is copied before this returns.
   *
   * <p>Cancelling the future keeps a waiting call from running, and stops a running one unless
   * other calls share its batch. Callbacks run on threads that the handle keeps for them. They may
   * block, and may call the handle.
   */
  CompletableFuture<O> callAsync(I input);

  /**
   * Makes one call for each input, many at a time, and returns the results in the same order. Each
   * has the handle's time-out, from the moment at which it is started.
   *
   * @throws UdfException of the first call that failed, whose message has its index. Later ones may
   *     have run.
   */
  List<O> callAll(Iterable<? extends I> inputs);

  /**
   * Refuses new calls, and waits for those under way, which their time-out limits. An interrupt
   * cancels them instead. May be repeated.
   *
   * <p>The workers are then idle, and stop as any idle worker does, or when their scope is
   * released.
   */
  @Override
  void close();
}
