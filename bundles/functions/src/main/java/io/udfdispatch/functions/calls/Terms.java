package io.udfdispatch.functions.calls;

import io.udfdispatch.api.Udf;
import java.time.Duration;

/**
 * All that is fixed when a handle is opened.
 *
 * @param isRepeatable whether a call that may have run can run again
 */
public record Terms(
    Route route,
    Udf function,
    Codec codec,
    Batching batching,
    Duration timeout,
    int workers,
    boolean isRepeatable) {

  /** What a function gains when calls travel together. */
  public enum Batching {
    /** It must not see other calls' rows. */
    NONE,
    /** It takes them one after the other, so a batch only saves messages. */
    IN_TURN,
    /** It works on all of them at once. */
    AT_ONCE
  }
}
