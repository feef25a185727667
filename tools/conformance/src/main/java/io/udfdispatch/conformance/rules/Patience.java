package io.udfdispatch.conformance.rules;

import java.time.Duration;

/**
 * The bounds on every wait. Only running out of {@code answer} is ever held against a worker.
 *
 * @param answer for something that the worker owes
 * @param pause for something that it is free to do or not, or must not do
 */
public record Patience(Duration answer, Duration pause) {
  /** For the end of a stream or a process, which is usually under way already. */
  Duration ending() {
    return pause.multipliedBy(4);
  }
}
