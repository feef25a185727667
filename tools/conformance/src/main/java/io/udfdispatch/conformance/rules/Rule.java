package io.udfdispatch.conformance.rules;

import io.udfdispatch.conformance.wire.Greeting;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** One thing that the protocol asks of a worker, and the way to find out. */
public final class Rule {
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

  /** Returns if the worker keeps the rule; else throws {@link Breach} or {@link NotApplicable}. */
  @FunctionalInterface
  interface Trial {
    void run(Probe probe) throws InterruptedException;
  }

  private final String name;
  private final Level level;
  private final String statement;
  private final Trial trial;
  private final Set<Need> needs;
  private final Greeting greeting;

  private Rule(
      String name, Level level, String statement, Trial trial, Set<Need> needs, Greeting greeting) {
    this.name = name;
    this.level = level;
    this.statement = statement;
    this.trial = trial;
    this.needs = needs;
    this.greeting = greeting;
  }

  static Rule must(String name, String statement, Trial trial, Need... needs) {
    return new Rule(name, Level.MUST, statement, trial, Set.of(needs), Greeting.PLAIN);
  }

  static Rule should(String name, String statement, Trial trial, Need... needs) {
    return new Rule(name, Level.SHOULD, statement, trial, Set.of(needs), Greeting.PLAIN);
  }

  /** The same rule, on a process that has been greeted so. */
  Rule after(Greeting hello) {
    return new Rule(name, level, statement, trial, needs, hello);
  }

  /** Every rule, in the order in which they are tried. The first is {@link #echo}. */
  public static List<Rule> all() {
    return Stream.concat(ofEveryTransport().stream(), ofFrames().stream()).toList();
  }

  private static List<Rule> ofEveryTransport() {
    return Stream.of(
            SessionRules.all(),
            InitRules.all(),
            PayloadRules.all(),
            CancelRules.all(),
            ErrorRules.all(),
            ViolationRules.all(),
            SharingRules.all(),
            ManageRules.all())
        .flatMap(List::stream)
        .toList();
  }

  private static List<Rule> ofFrames() {
    return Stream.of(CreditRules.all(), FrameRules.all(), MemoryRules.all())
        .flatMap(List::stream)
        .toList();
  }

  /** The plainest session. Where it fails, the other rules can tell nothing. */
  public static Rule echo() {
    return SessionRules.ECHO;
  }

  public String name() {
    return name;
  }

  public Level level() {
    return level;
  }

  public String statement() {
    return statement;
  }

  /** Whether it comes from the frame format, and so says nothing of a gRPC worker. */
  public boolean isAboutFrames() {
    return ofFrames().stream().anyMatch(rule -> rule.name.equals(name));
  }

  Greeting greeting() {
    return greeting;
  }

  boolean needs(Need need) {
    return needs.contains(need);
  }

  Trial trial() {
    return trial;
  }

  @Override
  public String toString() {
    return name;
  }
}
