package io.udfdispatch.supervisor.worker;

import io.udfdispatch.api.UdfException;

/**
 * Why a worker failed. It may have had several sessions, and the error of each names its own
 * function.
 */
@FunctionalInterface
public interface Diagnosis {
  /** The failure of a session of this function. */
  UdfException about(String function);
}
