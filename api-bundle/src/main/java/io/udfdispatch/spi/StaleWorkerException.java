package io.udfdispatch.spi;

import org.jspecify.annotations.Nullable;

/**
 * Marks a stream's failure as that of a stale worker: one that was already running when the stream
 * was opened, and broke before it answered. It may have died while it was idle.
 *
 * <p>Put this among the causes of the failure. If the worker has not answered {@link
 * EngineEvent.Init} and the session is not cancelled, the manager then closes the stream and opens
 * another on the same dispatcher, with {@link StreamOptions#needsNewWorker}. It does so once, and
 * its caller notices nothing. No other failure of a stream is retried on the same dispatcher.
 *
 * @since 1.1
 */
public final class StaleWorkerException extends Exception {
  private static final long serialVersionUID = 1;

  /** Takes the cause that the failure would otherwise have had, if any. */
  public StaleWorkerException(@Nullable Throwable cause) {
    super("A warm worker broke before it answered.", cause);
  }
}
