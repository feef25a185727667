package io.udfdispatch.conformance.rules;

import java.util.List;

/**
 * The outcome of one rule.
 *
 * @param details for a person: the evidence for a failure, or the reason for a skip
 * @param payloadProblem empty, unless a function that is not an echo would explain the failure
 */
public record Finding(Rule rule, Verdict verdict, List<Detail> details, String payloadProblem) {
  /** Only a broken MUST is a {@code FAIL}. */
  public enum Verdict {
    PASS,
    FAIL,
    WARN,
    SKIP
  }

  /** A labelled text, which may have several lines. */
  public record Detail(String label, String text) {}

  Finding(Rule rule, Verdict verdict, Detail... details) {
    this(rule, verdict, List.of(details), "");
  }
}
