package io.udfdispatch.conformance.rules;

import io.udfdispatch.conformance.rules.Rule.Need;
import io.udfdispatch.conformance.stdio.HelloVariant;
import io.udfdispatch.conformance.stdio.StdioWire;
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
            .after(HelloVariant.MEMORY),
        Rule.must(
                "memory-full",
                "With no room left, batches go as DATA, and none waits for a FREE",
                MemoryRules::full)
            .after(HelloVariant.MEMORY),
        Rule.should(
                "memory-freed",
                "An echo's batches are freed once its stream has ended",
                MemoryRules::freed,
                Need.REUSE)
            .after(HelloVariant.MEMORY),
        Rule.must(
                "memory-ignored-freed",
                "A SHARED for a stream that has been reset is freed",
                MemoryRules::ignored,
                Need.REUSE,
                Need.OWN_PROCESS)
            .after(HelloVariant.MEMORY),
        Rule.must("memory-wrong-key", "A file without the key is declined", MemoryRules::declined)
            .after(HelloVariant.WRONG_KEY),
        Rule.must(
                "memory-wrong-size",
                "A file of another size is declined, and not resized",
                MemoryRules::declined)
            .after(HelloVariant.WRONG_SIZE),
        Rule.must(
                "memory-missing-file",
                "A missing file is declined, and not created",
                MemoryRules::declined)
            .after(HelloVariant.MISSING_FILE));
  }

  private static void echo(RuleContext context) throws InterruptedException {
    sharing(context);
    context.session().sendRows(3).sendRows(0).sendBulk().sendRows(3).finish();
    requireIntact(context);
  }

  private static void full(RuleContext context) throws InterruptedException {
    StdioWire wire = sharing(context);
    context.sent().add("no FREE from here on");
    wire.keepBatches(true);
    context.session().sendBulk().finish();
    wire.keepBatches(false);
  }

  /** Not a MUST, since a worker may use a batch for as long as it likes. */
  private static void freed(RuleContext context) throws InterruptedException {
    StdioWire wire = sharing(context);
    context.session().sendRows(3).sendLongRows(50).sendLongRows(50).finish().finishUp();
    awaitFrees(context, wire);
  }

  private static void ignored(RuleContext context) throws InterruptedException {
    StdioWire wire = sharing(context);
    CheckedStream stream = context.open();
    stream.drop();
    stream.sendRows(3);
    awaitFrees(context, wire);
  }

  /** A FREE may be held back until the next frame, so this makes the worker send one. */
  private static void awaitFrees(RuleContext context, StdioWire wire) throws InterruptedException {
    Deadline deadline = Deadline.after(context.timeouts().answer());
    do {
      if (deadline.hasPassed()) {
        context.received().add("no FREE for " + Words.count(wire.lentBatches(), "offset"));
        throw context.timedOut("a FREE for each SHARED");
      }
      context.heartbeat();
    } while (!wire.await(context.timeouts().pause(), () -> wire.lentBatches() == 0));
  }

  /** The exchange of HELLO has checked already that the worker refused the memory. */
  private static void declined(RuleContext context) throws InterruptedException {
    context.heartbeat();
    requireIntact(context);
  }

  private static void requireIntact(RuleContext context) {
    RuleViolation.unless(
        context.frames().isOfferIntact(), "the file to be neither created nor resized");
  }

  private static StdioWire sharing(RuleContext context) {
    StdioWire wire = context.frames();
    if (!wire.sharesMemory()) {
      throw new NotApplicable("the worker declines shared memory");
    }
    return wire;
  }
}
