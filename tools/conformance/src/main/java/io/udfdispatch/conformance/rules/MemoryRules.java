package io.udfdispatch.conformance.rules;

import io.udfdispatch.conformance.rules.Rule.Need;
import io.udfdispatch.conformance.wire.FramedWire;
import io.udfdispatch.conformance.wire.Greeting;
import io.udfdispatch.support.Deadline;
import io.udfdispatch.support.Words;
import java.util.List;

/** Frames: shared memory. The wire itself finds a SHARED or FREE that names the wrong room. */
final class MemoryRules {
  private MemoryRules() {}

  static List<Rule> all() {
    return List.of(
        Rule.must(
                "memory-echo",
                "Batches in shared memory come back, and none is read after its FREE",
                MemoryRules::echo)
            .after(Greeting.MEMORY),
        Rule.must(
                "memory-full",
                "With no room left, batches go as DATA, and none waits for a FREE",
                MemoryRules::full)
            .after(Greeting.MEMORY),
        Rule.should(
                "memory-freed",
                "An echo's batches are freed once its stream has ended",
                MemoryRules::freed,
                Need.REUSE)
            .after(Greeting.MEMORY),
        Rule.must(
                "memory-ignored-freed",
                "A SHARED for a stream that has been reset is freed",
                MemoryRules::ignored,
                Need.REUSE,
                Need.OWN_PROCESS)
            .after(Greeting.MEMORY),
        Rule.must("memory-wrong-key", "A file without the key is declined", MemoryRules::declined)
            .after(Greeting.WRONG_KEY),
        Rule.must(
                "memory-wrong-size",
                "A file of another size is declined, and not resized",
                MemoryRules::declined)
            .after(Greeting.WRONG_SIZE),
        Rule.must(
                "memory-missing-file",
                "A missing file is declined, and not created",
                MemoryRules::declined)
            .after(Greeting.MISSING_FILE));
  }

  private static void echo(Probe probe) throws InterruptedException {
    sharing(probe);
    probe.session().sendRows(3).sendRows(0).sendBulk().sendRows(3).finish();
    requireIntact(probe);
  }

  private static void full(Probe probe) throws InterruptedException {
    FramedWire wire = sharing(probe);
    probe.sent().add("no FREE from here on");
    wire.keepBatches(true);
    probe.session().sendBulk().finish();
    wire.keepBatches(false);
  }

  /** Not a MUST, since a worker may use a batch for as long as it likes. */
  private static void freed(Probe probe) throws InterruptedException {
    FramedWire wire = sharing(probe);
    probe.session().sendRows(3).sendLongRows(50).sendLongRows(50).finish().conclude();
    awaitFrees(probe, wire);
  }

  private static void ignored(Probe probe) throws InterruptedException {
    FramedWire wire = sharing(probe);
    Dialogue stream = probe.open();
    stream.drop();
    stream.sendRows(3);
    awaitFrees(probe, wire);
  }

  /** A FREE may be held back until the next frame, so the worker is given cause for one. */
  private static void awaitFrees(Probe probe, FramedWire wire) throws InterruptedException {
    Deadline deadline = Deadline.after(probe.patience().answer());
    do {
      if (deadline.hasPassed()) {
        probe.received().add("no FREE for " + Words.count(wire.lentBatches(), "offset"));
        throw probe.silence("a FREE for each SHARED");
      }
      probe.heartbeat();
    } while (!wire.await(probe.patience().pause(), () -> wire.lentBatches() == 0));
  }

  /** The exchange of HELLO has seen to it that the worker did not accept. */
  private static void declined(Probe probe) throws InterruptedException {
    probe.heartbeat();
    requireIntact(probe);
  }

  private static void requireIntact(Probe probe) {
    Breach.unless(
        probe.pipes().wire().isOfferIntact(), "the file to be neither created nor resized");
  }

  private static FramedWire sharing(Probe probe) {
    FramedWire wire = probe.pipes().wire();
    if (!wire.sharesMemory()) {
      throw new NotApplicable("the worker declines shared memory");
    }
    return wire;
  }
}
