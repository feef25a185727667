package io.udfdispatch.conformance;

import io.udfdispatch.api.Udf;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.conformance.process.SupervisedWorker;
import io.udfdispatch.conformance.rules.Finding;
import io.udfdispatch.conformance.rules.Finding.Verdict;
import io.udfdispatch.conformance.rules.Rule;
import io.udfdispatch.conformance.rules.RuleRunner;
import io.udfdispatch.conformance.rules.Timeouts;
import io.udfdispatch.conformance.wire.Launcher;
import io.udfdispatch.spi.WorkerDispatcher;
import io.udfdispatch.supervisor.Supervisor;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;

/** A choice of rules, to be tried on a worker. */
public final class Conformance {
  private static final Duration PAUSE = Duration.ofMillis(500);

  /** How a check ended. */
  public enum Status {
    /** No MUST is broken. */
    CONFORMS,
    BROKEN,
    /** The payload does not load or does not echo, so nothing is known about the worker. */
    UNFIT_PAYLOAD
  }

  /** The status, and a message for a person. */
  public record Result(Status status, String message) {}

  private final List<String> names;
  private final Timeouts timeouts;

  /**
   * Chooses the rules. The echo rule is always among them.
   *
   * @param names empty for all rules
   * @param timeout the longest wait for anything that the worker owes
   * @throws IllegalArgumentException if a name is no rule's
   */
  public Conformance(List<String> names, Duration timeout) {
    this(names, new Timeouts(timeout, PAUSE));
  }

  Conformance(List<String> names, Timeouts timeouts) {
    List<String> known = Rule.all().stream().map(Rule::name).toList();
    for (String name : names) {
      if (!known.contains(name)) {
        throw new IllegalArgumentException(
            "There is no rule '%s'. The rules are: %s.".formatted(name, String.join(", ", known)));
      }
    }
    this.names = List.copyOf(names);
    this.timeouts = timeouts;
  }

  /**
   * Tries the rules, and gives a line for each, with the evidence below a broken one. However it
   * ends, every worker is gone by then.
   *
   * @param echo a function that returns its input
   * @throws UdfException if the worker does not start, or is not one that the check may launch
   */
  public Result check(
      Supervisor supervisor, WorkerSpecification specification, Udf echo, Consumer<String> lines)
      throws InterruptedException {
    // Each launch must be a new process that only the check talks to.
    WorkerSpecification unpooled =
        specification.toBuilder()
            .property("pool.maxWorkerUses", "1")
            .property("pool.spareWorkers", "0")
            .build();
    try (WorkerDispatcher dispatcher =
        supervisor.supervise(unpooled, Transports.connectorFor(specification))) {
      return check(SupervisedWorker.launcher(dispatcher, echo.name()), specification, echo, lines);
    }
  }

  Result check(
      Launcher launcher, WorkerSpecification specification, Udf echo, Consumer<String> lines)
      throws InterruptedException {
    Report report = new Report(lines);
    try (RuleRunner runner = new RuleRunner(launcher, specification, echo, timeouts)) {
      for (Rule rule : rulesFor(specification)) {
        Finding finding = runner.run(rule);
        // Ctrl-C reaches the worker too, so its behaviour afterwards must not be reported.
        if (Thread.interrupted()) {
          throw new InterruptedException();
        }
        boolean echoFailed = isEcho(rule) && finding.verdict() == Verdict.FAIL;
        if (echoFailed && !finding.payloadProblem().isEmpty()) {
          return new Result(
              Status.UNFIT_PAYLOAD,
              "%s %s\nThe check needs a function that returns its input, one text column named _0."
                  .formatted(echo.name(), finding.payloadProblem().stripTrailing()));
        }
        report.add(finding);
        if (echoFailed) {
          return new Result(
              Status.BROKEN, "The worker fails the plainest session, so no other rule was tried.");
        }
      }
    }
    return new Result(
        report.count(Verdict.FAIL) == 0 ? Status.CONFORMS : Status.BROKEN, report.summary());
  }

  /** A gRPC worker's report leaves out the rules about frames, unless they were asked for. */
  private List<Rule> rulesFor(WorkerSpecification specification) {
    boolean frames = RuleRunner.speaksFrames(specification);
    return Rule.all().stream()
        .filter(
            rule ->
                names.isEmpty()
                    ? frames || !rule.isAboutFrames()
                    : names.contains(rule.name()) || isEcho(rule))
        .toList();
  }

  private static boolean isEcho(Rule rule) {
    return rule.equals(Rule.echo());
  }
}
