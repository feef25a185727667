package io.udfdispatch.conformance.rules;

import io.udfdispatch.api.Udf;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.conformance.rules.Finding.Detail;
import io.udfdispatch.conformance.rules.Finding.Verdict;
import io.udfdispatch.conformance.rules.Rule.Need;
import io.udfdispatch.conformance.wire.Fault;
import io.udfdispatch.conformance.wire.Greeting;
import io.udfdispatch.conformance.wire.Launcher;
import io.udfdispatch.conformance.wire.RunningWorker;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Tries rules one at a time. A process serves the next rule only if it supports reuse, and has come
 * through the last one in good order, so that one fault makes one finding.
 */
public final class Examiner implements AutoCloseable {
  private final Launcher launcher;
  private final WorkerSpecification specification;
  private final Requests requests;
  private final Patience patience;
  private @Nullable RunningWorker current;
  private Greeting greeting = Greeting.PLAIN;

  public Examiner(
      Launcher launcher, WorkerSpecification specification, Udf echo, Patience patience) {
    this.launcher = launcher;
    this.specification = specification;
    this.requests = new Requests(echo);
    this.patience = patience;
  }

  public static boolean speaksFrames(WorkerSpecification specification) {
    return "stdio".equals(specification.properties().get(WorkerSpecification.TRANSPORT));
  }

  /**
   * Tries one rule.
   *
   * @throws UdfException if no worker can be started for it
   */
  public Finding examine(Rule rule) throws InterruptedException {
    if (rule.isAboutFrames() && !speaksFrames(specification)) {
      return skipped(rule, "it takes transport=stdio");
    }
    if (rule.needs(Need.REUSE) && !specification.supportsReuse()) {
      return skipped(rule, "the specification lacks supportsReuse");
    }
    if (rule.needs(Need.CONCURRENCY) && !allowsConcurrency()) {
      return skipped(rule, "the specification lacks supportsConcurrentUdfs or supportsReuse");
    }
    if (rule.needs(Need.OWN_PROCESS) || rule.greeting() != greeting) {
      retire();
    }
    boolean fresh = current == null;
    try (Probe probe = new Probe(worker(), requests, patience)) {
      try {
        greeting = rule.greeting();
        if (fresh && speaksFrames(specification)) {
          probe.pipes().greet(greeting);
        }
        return examine(rule, probe);
      } catch (Breach breach) {
        Finding finding = broken(rule, breach, probe);
        retire();
        return finding;
      }
    }
  }

  private Finding examine(Rule rule, Probe probe) throws InterruptedException {
    Finding finding;
    try {
      rule.trial().run(probe);
      finding = new Finding(rule, Verdict.PASS);
    } catch (NotApplicable reason) {
      finding = skipped(rule, String.valueOf(reason.getMessage()));
    }
    boolean closed = probe.conclude();
    boolean shouldLive = specification.supportsReuse() && !rule.needs(Need.OWN_PROCESS);
    boolean lives = shouldLive && probe.stillAnswers();
    Breach.unless(probe.fault().isEmpty(), "frames in their format");
    if (shouldLive && !lives && probe.death().isPresent()) {
      List<Detail> details = evidence("a worker that supports reuse to live on", probe);
      finding = new Finding(rule, Verdict.WARN, details, "");
    }
    if (!lives || !closed) {
      retire();
    }
    return finding;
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
  private static Finding broken(Rule rule, Breach breach, Probe probe) throws InterruptedException {
    Optional<Fault> fault = probe.fault();
    if (fault.isPresent()) {
      probe.received().endWith(fault.get().found());
      return new Finding(rule, Verdict.FAIL, evidence(fault.get().expected(), probe), "");
    }
    return new Finding(
        rule,
        rule.level() == Rule.Level.MUST ? Verdict.FAIL : Verdict.WARN,
        evidence(breach.expected(), probe),
        breach.doubtAboutPayload());
  }

  private static List<Detail> evidence(String expected, Probe probe) throws InterruptedException {
    List<Detail> details = new ArrayList<>();
    details.add(new Detail("sent", probe.sent().toString()));
    details.add(new Detail("expected", expected));
    details.add(new Detail("received", probe.received().toString()));
    probe.death().ifPresent(death -> details.add(new Detail("process", death.summary())));
    String output = probe.lastOutput();
    if (!output.isBlank()) {
      details.add(new Detail("output", output.stripTrailing()));
    }
    return details;
  }

  private static Finding skipped(Rule rule, String reason) {
    return new Finding(rule, Verdict.SKIP, new Detail("because", reason));
  }

  private void retire() {
    if (current != null) {
      current.close();
      current = null;
    }
  }

  @Override
  public void close() {
    retire();
  }
}
