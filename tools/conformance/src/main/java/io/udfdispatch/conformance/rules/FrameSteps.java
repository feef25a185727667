package io.udfdispatch.conformance.rules;

import io.udfdispatch.conformance.stdio.HelloVariant;
import io.udfdispatch.conformance.stdio.StdioCall;
import io.udfdispatch.conformance.stdio.StdioWire;
import java.time.Duration;
import java.util.Map;
import java.util.function.BooleanSupplier;

/** The steps that rules about frames are made of, beside those of a {@link CheckedStream}. */
record FrameSteps(RuleContext context, StdioWire wire) {
  /** Exchanges HELLO with a fresh process. */
  void sendHello(HelloVariant variant) throws InterruptedException {
    context.sent().add(variant.description());
    wire.sendHello(variant);
    await("HELLO", () -> wire.hello().isPresent());
    Map<String, String> hello = wire.hello().orElseThrow();
    context.received().add("HELLO" + Descriptions.cut(hello.toString(), 100));
    RuleViolation.unless("1".equals(hello.get("version")), "HELLO with version=1");
    RuleViolation.unless(
        variant == HelloVariant.MEMORY || !"yes".equals(hello.get("memory")),
        "HELLO without memory=yes");
  }

  void await(String expected, BooleanSupplier condition) throws InterruptedException {
    if (!wire.await(context.timeouts().answer(), condition)) {
      context.transportFailed(wire.end().orElseThrow(() -> context.timedOut(expected)));
      throw new RuleViolation(expected);
    }
  }

  /** A session whose worker has output to send, and no credit for it. */
  CheckedStream blockedSession() throws InterruptedException {
    CheckedStream session = context.session().sendBulk();
    if (!runsOutOfCredit(session, context.timeouts().ending())) {
      // Its output may be waiting for that.
      requireBlocked(session.send(Requests.FINISH));
    }
    return session;
  }

  void requireBlocked(CheckedStream session) throws InterruptedException {
    if (!runsOutOfCredit(session, context.timeouts().answer())) {
      // If the worker has failed or hangs, the rule must fail and not be skipped.
      session.awaitFinishResponse();
      throw new NotApplicable("the worker's output did not use up its credit");
    }
  }

  /** Reads nothing meanwhile, so that the worker gets no credit back. */
  boolean runsOutOfCredit(CheckedStream session, Duration limit) throws InterruptedException {
    StdioCall call = session.frames();
    wire.await(limit, () -> !call.workerHasCredit() || call.isOutputOver());
    if (call.workerHasCredit()) {
      return false;
    }
    context.received().add("batches until it had no credit");
    return true;
  }

  /** Gives the worker a moment to break the format, and reads nothing. */
  void idle() throws InterruptedException {
    wire.await(context.timeouts().pause(), () -> false);
  }

  /** Expects no frame on a stream that has none under way, whatever it is sent. */
  void requireSilence(CheckedStream session, String expected, Runnable trigger)
      throws InterruptedException {
    StdioCall call = session.frames();
    long before = call.framesReceived();
    trigger.run();
    if (wire.await(context.timeouts().pause(), () -> call.framesReceived() > before)) {
      context.received().add("then " + call.lastFrame());
      throw new RuleViolation(expected);
    }
  }

  void closeStdin() {
    context.sent().add("the end of stdin");
    wire.closeStdin();
  }
}
