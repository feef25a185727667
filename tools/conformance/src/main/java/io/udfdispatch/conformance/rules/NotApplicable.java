package io.udfdispatch.conformance.rules;

/** The situation that a rule checks cannot be created on this worker. The message says why. */
final class NotApplicable extends RuntimeException {
  private static final long serialVersionUID = 1;

  NotApplicable(String reason) {
    super(reason, null, false, false);
  }
}
