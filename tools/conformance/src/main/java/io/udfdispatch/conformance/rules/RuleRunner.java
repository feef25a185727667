package io.udfdispatch.conformance.rules;

import io.udfdispatch.api.Udf;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.conformance.rules.Finding.Detail;
import io.udfdispatch.conformance.rules.Finding.Verdict;
import io.udfdispatch.conformance.rules.Rule.Need;
import io.udfdispatch.conformance.stdio.FrameException;
import io.udfdispatch.conformance.stdio.HelloVariant;
import io.udfdispatch.conformance.stdio.StdioWire;
import io.udfdispatch.conformance.wire.Launcher;
import io.udfdispatch.conformance.wire.RunningWorker;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.udf.worker.Init;
import org.jspecify.annotations.Nullable;

/**
 * Tries rules one at a time. A process serves the next rule only if it supports reuse, and has come
 * through the last one in good order, so that one fault makes one finding.
 */
public final class RuleRunner implements AutoCloseable {
  private final Launcher launcher;
  private final WorkerSpecification specification;
  private final Init init;
  private final Timeouts timeouts;
  private @Nullable RunningWorker current;
  private HelloVariant variant = HelloVariant.PLAIN;

  public RuleRunner(
      Launcher launcher, WorkerSpecification specification, Udf echo, Timeouts timeouts) {
    this.launcher = launcher;
    this.specification = specification;
    this.init = Requests.init(echo);
    this.timeouts = timeouts;
  }

  public static boolean speaksFrames(WorkerSpecification specification) {
    return "stdio".equals(specification.properties().get(WorkerSpecification.TRANSPORT));
  }

  /**
   * Tries one rule.
   *
   * @throws UdfException if no worker can be started for it
   */
  public Finding run(Rule rule) throws InterruptedException {
    if (rule.isAboutFrames() && !speaksFrames(specification)) {
      return skipped(rule, "it takes transport=stdio");
    }
    if (rule.needs(Need.REUSE) && !specification.supportsReuse()) {
      return skipped(rule, "the specification lacks supportsReuse");
    }
    if (rule.needs(Need.CONCURRENCY) && !allowsConcurrency()) {
      return skipped(rule, "the specification lacks supportsConcurrentUdfs or supportsReuse");
    }
    if (rule.needs(Need.OWN_PROCESS) || rule.variant() != variant) {
      endWorker();
    }
    boolean fresh = current == null;
    try (RuleContext context = new RuleContext(worker(), init, timeouts)) {
      try {
        variant = rule.variant();
        if (fresh && speaksFrames(specification)) {
          exchangeHello(context);
        }
        return run(rule, context);
      } catch (RuleViolation violation) {
        Finding finding = broken(rule, violation, context);
        endWorker();
        return finding;
      }
    }
  }

  private Finding run(Rule rule, RuleContext context) throws InterruptedException {
    Finding finding;
    try {
      rule.check().run(context);
      finding = new Finding(rule, Verdict.PASS);
    } catch (NotApplicable reason) {
      finding = skipped(rule, String.valueOf(reason.getMessage()));
    }
    boolean closed = context.finishUp();
    boolean shouldLive = specification.supportsReuse() && !rule.needs(Need.OWN_PROCESS);
    boolean lives = shouldLive && context.stillAnswers();
    RuleViolation.unless(context.fault().isEmpty(), "frames in their format");
    if (shouldLive && !lives && context.death().isPresent()) {
      List<Detail> details = evidence("a worker that supports reuse to live on", context);
      finding = new Finding(rule, Verdict.WARN, details, "");
    }
    if (!lives || !closed) {
      endWorker();
    }
    return finding;
  }

  private void exchangeHello(RuleContext context) throws InterruptedException {
    StdioWire wire = context.frames();
    context.sent().add(variant.description());
    wire.sendHello(variant);
    context.awaitFrames("HELLO", () -> wire.hello().isPresent());
    Map<String, String> hello = wire.hello().orElseThrow();
    context.received().add("HELLO" + Descriptions.cut(hello.toString(), 100));
    RuleViolation.unless("1".equals(hello.get("version")), "HELLO with version=1");
    RuleViolation.unless(
        variant == HelloVariant.MEMORY || !"yes".equals(hello.get("memory")),
        "HELLO without memory=yes");
  }

  /** A worker that is not reused is ended after its one session, so it never has two. */
  private boolean allowsConcurrency() {
    return specification.supportsConcurrentUdfs() && specification.supportsReuse();
  }

  private RunningWorker worker() throws InterruptedException {
    if (current == null) {
      current = launcher.launch();
    }
    return current;
  }

  /** A fault in the frames is the cause of whatever else went wrong, and always breaks a MUST. */
  private static Finding broken(Rule rule, RuleViolation violation, RuleContext context)
      throws InterruptedException {
    Optional<FrameException> fault = context.fault();
    if (fault.isPresent()) {
      context.received().endWith(fault.get().found());
      return new Finding(rule, Verdict.FAIL, evidence(fault.get().expected(), context), "");
    }
    return new Finding(
        rule,
        rule.level() == Rule.Level.MUST ? Verdict.FAIL : Verdict.WARN,
        evidence(violation.expected(), context),
        violation.payloadProblem());
  }

  private static List<Detail> evidence(String expected, RuleContext context)
      throws InterruptedException {
    List<Detail> details = new ArrayList<>();
    details.add(new Detail("sent", context.sent().toString()));
    details.add(new Detail("expected", expected));
    details.add(new Detail("received", context.received().toString()));
    context.death().ifPresent(death -> details.add(new Detail("process", death.summary())));
    String output = context.lastOutput();
    if (!output.isBlank()) {
      details.add(new Detail("output", output.stripTrailing()));
    }
    return details;
  }

  private static Finding skipped(Rule rule, String reason) {
    return new Finding(rule, Verdict.SKIP, new Detail("because", reason));
  }

  private void endWorker() {
    if (current != null) {
      current.close();
      current = null;
    }
  }

  @Override
  public void close() {
    endWorker();
  }
}
