package io.udfdispatch.conformance.rules;

/** The worker did not do as expected. What it did instead is in the transcript. */
final class RuleViolation extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final String payloadProblem;

  RuleViolation(String expected) {
    this(expected, "");
  }

  /** For a failure that a correct worker would also have if the function is not an echo. */
  RuleViolation(String expected, String payloadProblem) {
    super(expected, null, false, false);
    this.payloadProblem = payloadProblem;
  }

  static void unless(boolean kept, String expected) {
    if (!kept) {
      throw new RuleViolation(expected);
    }
  }

  String expected() {
    return String.valueOf(getMessage());
  }

  String payloadProblem() {
    return payloadProblem;
  }
}
