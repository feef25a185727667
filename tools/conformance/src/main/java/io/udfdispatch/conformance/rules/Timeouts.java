package io.udfdispatch.conformance.rules;

import java.time.Duration;

/**
 * The limits on every wait. A worker can fail a rule only by exceeding {@code answer}.
 *
 * @param answer for something that the worker must send
 * @param pause for something that it is free to do or not, or must not do
 */
public record Timeouts(Duration answer, Duration pause) {
  /** For the end of a stream or a process, which is usually under way already. */
  Duration ending() {
    return pause.multipliedBy(4);
  }
}
