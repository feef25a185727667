package io.udfdispatch.conformance.wire;

import io.udfdispatch.api.UdfException;

/** Starts workers of one specification. */
public interface Launcher {
  /**
   * Returns a fresh worker, once it is connected.
   *
   * @throws UdfException if it does not start
   */
  RunningWorker launch() throws InterruptedException;
}
