package io.udfdispatch.conformance.rules;

import io.udfdispatch.conformance.wire.FramedCall;
import io.udfdispatch.conformance.wire.FramedWire;
import io.udfdispatch.conformance.wire.Greeting;
import java.time.Duration;
import java.util.Map;
import java.util.function.BooleanSupplier;

/** The steps that rules about frames are made of, beside those of a {@link Dialogue}. */
record Pipes(Probe probe, FramedWire wire) {
  /** Exchanges HELLO with a fresh process. */
  void greet(Greeting greeting) throws InterruptedException {
    probe.sent().add(greeting.description());
    wire.greet(greeting);
    await("HELLO", () -> wire.hello().isPresent());
    Map<String, String> hello = wire.hello().orElseThrow();
    probe.received().add("HELLO" + Descriptions.cut(hello.toString(), 100));
    Breach.unless("1".equals(hello.get("version")), "HELLO with version=1");
    Breach.unless(
        greeting == Greeting.MEMORY || !"yes".equals(hello.get("memory")),
        "HELLO without memory=yes");
  }

  void await(String expected, BooleanSupplier condition) throws InterruptedException {
    if (!wire.await(probe.patience().answer(), condition)) {
      probe.transportFailed(wire.end().orElseThrow(() -> probe.silence(expected)));
      throw new Breach(expected);
    }
  }

  /** A session whose worker has output to send, and no credit for it. */
  Dialogue blockedSession() throws InterruptedException {
    Dialogue session = probe.session().sendBulk();
    if (!runsOutOfCredit(session, probe.patience().ending())) {
      // Its output may be waiting for that.
      requireBlocked(session.send(Requests.FINISH));
    }
    return session;
  }

  void requireBlocked(Dialogue session) throws InterruptedException {
    if (!runsOutOfCredit(session, probe.patience().answer())) {
      // A worker that has failed or hangs is not let off with a skip.
      session.awaitFinishResponse();
      throw new NotApplicable("the worker's output did not use up its credit");
    }
  }

  /** Reads nothing meanwhile, so that the worker gets no credit back. */
  boolean runsOutOfCredit(Dialogue session, Duration limit) throws InterruptedException {
    FramedCall call = session.frames();
    wire.await(limit, () -> !call.workerHasCredit() || call.isOutputOver());
    if (call.workerHasCredit()) {
      return false;
    }
    probe.received().add("batches until it had no credit");
    return true;
  }

  /** Gives the worker a moment to break the format, and reads nothing. */
  void idle() throws InterruptedException {
    wire.await(probe.patience().pause(), () -> false);
  }

  /** Expects no frame on a stream that has none under way, whatever it is sent. */
  void requireSilence(Dialogue session, String expected, Runnable provocation)
      throws InterruptedException {
    FramedCall call = session.frames();
    long before = call.framesReceived();
    provocation.run();
    if (wire.await(probe.patience().pause(), () -> call.framesReceived() > before)) {
      probe.received().add("then " + call.lastFrame());
      throw new Breach(expected);
    }
  }

  void closeStdin() {
    probe.sent().add("the end of stdin");
    wire.closeStdin();
  }
}
