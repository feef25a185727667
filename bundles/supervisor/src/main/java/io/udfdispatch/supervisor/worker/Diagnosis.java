package io.udfdispatch.supervisor.worker;

import io.udfdispatch.api.UdfException;

/** What became of a worker. It may have had several sessions, and each is told in its own terms. */
@FunctionalInterface
public interface Diagnosis {
  /** The failure of a session of this function. */
  UdfException about(String function);
}
