package io.udfdispatch.conformance.rules;

import io.udfdispatch.conformance.stdio.HelloVariant;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * One thing that the protocol asks of a worker, and the code that checks it.
 *
 * @param variant the HELLO that a worker on frames must have been sent
 */
public record Rule(
    String name,
    Level level,
    String statement,
    Check check,
    Set<Need> needs,
    HelloVariant variant) {
  /** How firmly the protocol asks. */
  public enum Level {
    MUST,
    SHOULD
  }

  /** What a rule can be tried on. */
  enum Need {
    REUSE,
    CONCURRENCY,
    /** A process that has served nothing before, and serves nothing afterwards. */
    OWN_PROCESS
  }

  /**
   * Returns if the worker keeps the rule; else throws {@link RuleViolation} or {@link
   * NotApplicable}.
   */
  @FunctionalInterface
  interface Check {
    void run(RuleContext context) throws InterruptedException;
  }

  static Rule must(String name, String statement, Check check, Need... needs) {
    return new Rule(name, Level.MUST, statement, check, Set.of(needs), HelloVariant.PLAIN);
  }

  static Rule should(String name, String statement, Check check, Need... needs) {
    return new Rule(name, Level.SHOULD, statement, check, Set.of(needs), HelloVariant.PLAIN);
  }

  /** The same rule, on a process that has been sent this HELLO. */
  Rule after(HelloVariant hello) {
    return new Rule(name, level, statement, check, needs, hello);
  }

  /** Every rule, in the order in which they are tried. The first is {@link #echo}. */
  public static List<Rule> all() {
    return Stream.of(
            SessionRules.all(),
            InitRules.all(),
            PayloadRules.all(),
            CancelRules.all(),
            ErrorRules.all(),
            ViolationRules.all(),
            SharingRules.all(),
            ManageRules.all(),
            ofFrames())
        .flatMap(List::stream)
        .toList();
  }

  private static List<Rule> ofFrames() {
    return Stream.of(CreditRules.all(), FrameRules.all(), MemoryRules.all())
        .flatMap(List::stream)
        .toList();
  }

  /** The simplest session. If it fails, the results of the other rules would mean nothing. */
  public static Rule echo() {
    return SessionRules.ECHO;
  }

  /** Whether it comes from the frame format, and so says nothing of a gRPC worker. */
  public boolean isAboutFrames() {
    return ofFrames().stream().anyMatch(rule -> rule.name.equals(name));
  }

  boolean needs(Need need) {
    return needs.contains(need);
  }

  @Override
  public String toString() {
    return name;
  }
}
