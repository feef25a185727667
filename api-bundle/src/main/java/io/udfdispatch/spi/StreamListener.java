package io.udfdispatch.spi;

import io.udfdispatch.api.UdfException;
import org.osgi.annotation.versioning.ConsumerType;

/**
 * The manager's end of a {@link WorkerStream}. Its methods neither block nor throw, so they may be
 * called from an event loop. Call {@link #onEvent} and {@link #onEnd} in the stream's order, and
 * hold no lock while calling any. Calls that come after the stream is closed are ignored, and their
 * batches released.
 *
 * <p>The same rules bind a dispatcher's own listener, such as a {@link ForwardingListener}.
 */
@ConsumerType
public interface StreamListener {
  /** A worker is connected, and the stream takes events. {@link EngineEvent.Init} follows. */
  void onReady();

  /** The worker sent an event. The listener now owns the buffer of a {@link WorkerEvent.Data}. */
  void onEvent(WorkerEvent event);

  /**
   * An event has left the stream's queue. Due once for each {@link EngineEvent.Data} and {@link
   * EngineEvent.PayloadChunk}, until a cancel.
   *
   * @param bytes the size of the batch or chunk
   */
  void onSent(int bytes);

  /**
   * The worker's process has ended, so nothing more will come than the transport already holds. The
   * manager then requests all of that, however slow its caller, to reach the stream's end.
   * Optional.
   */
  void onWorkerGone();

  /**
   * The worker ended its side of the stream. Before a terminator that is a breach of the protocol;
   * after one it need not be called.
   */
  void onEnd();

  /**
   * There will be no worker, or the stream broke, as when its worker died. This ends the session at
   * once, unless a {@link StaleWorkerException} is among the causes. Either way the stream is
   * closed as {@link WorkerStream.Ending#BROKEN}.
   */
  void onFailure(UdfException failure);
}
