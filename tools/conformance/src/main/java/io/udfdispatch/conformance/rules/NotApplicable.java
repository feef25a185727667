package io.udfdispatch.conformance.rules;

/** The case that a rule is about cannot be brought about. The message says why. */
final class NotApplicable extends RuntimeException {
  private static final long serialVersionUID = 1;

  NotApplicable(String reason) {
    super(reason, null, false, false);
  }
}
