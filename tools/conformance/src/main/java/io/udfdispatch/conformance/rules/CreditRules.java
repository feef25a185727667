package io.udfdispatch.conformance.rules;

import java.time.Duration;
import java.util.List;

/** Frames: credit. The wire itself finds a batch that is sent without any. */
final class CreditRules {
  /** Their surcharges alone are more than a stream's credit. */
  private static final int SMALL_BATCHES = 9_000;

  /** Rows that make a batch of 5 MB. */
  private static final int BEYOND_ALL_CREDIT = 1_250;

  private CreditRules() {}

  static List<Rule> all() {
    return List.of(
        Rule.must("credit-kept", "No batch is sent without credit", CreditRules::kept),
        Rule.must(
            "credit-returned",
            "Credit is given back, and less than 1 MiB is saved up",
            CreditRules::returned),
        Rule.must(
            "credit-small-batches",
            "A batch costs 512 bytes more than its length, in both directions",
            CreditRules::small),
        Rule.must(
            "credit-large-batch",
            "A batch that is larger than all credit passes",
            context -> context.session().sendRows(3).sendLongRows(BEYOND_ALL_CREDIT).finish()),
        Rule.must("credit-after-end", "CREDIT counts after the host's END", CreditRules::afterEnd),
        Rule.must(
            "cancel-without-credit",
            "Cancel is answered while output waits for credit",
            CreditRules::cancel),
        Rule.must(
            "heartbeat-without-credit",
            "Heartbeat is answered while output waits for credit",
            CreditRules::heartbeat));
  }

  private static void kept(RuleContext context) throws InterruptedException {
    CheckedStream session = context.session().sendBulk().send(Requests.FINISH);
    requireBlocked(context, session);
    idle(context);
    session.awaitFinishResponse();
  }

  /** The second batch can be sent once the first is dealt with, and its output finds no credit. */
  private static void afterEnd(RuleContext context) throws InterruptedException {
    CheckedStream session = context.session().sendLongRows(BEYOND_ALL_CREDIT).sendRows(3);
    session.send(Requests.FINISH).halfClose();
    context.sent().add("END");
    requireBlocked(context, session);
    // Until then the END waits behind that batch.
    context.frames().await(context.timeouts().ending(), session.frames()::workerOwesLittle);
    session.awaitFinishResponse();
  }

  /** Only a batch whose rows have come back is known to have been dealt with. */
  private static void returned(RuleContext context) throws InterruptedException {
    CheckedStream session = context.session().sendLongRows(150).sendLongRows(150);
    if (session.listen(context.timeouts().ending(), session::hasAllRows)) {
      context.awaitFrames(
          "CREDIT, since the worker owes 1 MiB or more", session.frames()::workerOwesLittle);
    }
    session.sendBulk().finish();
  }

  /** A worker that joins batches never runs out of credit here, and need not. */
  private static void small(RuleContext context) throws InterruptedException {
    CheckedStream session = context.session();
    for (int batch = 0; batch < SMALL_BATCHES; batch++) {
      session.sendRows(1);
    }
    if (runsOutOfCredit(context, session.send(Requests.FINISH), context.timeouts().answer())) {
      idle(context);
    }
    session.awaitFinishResponse();
  }

  private static void cancel(RuleContext context) throws InterruptedException {
    CheckedStream session = blockedSession(context);
    session.frames().withholdCredit();
    session.send(Requests.CANCEL);
    session.await(
        "CancelResponse, without waiting for credit",
        () -> session.order().terminator().isPresent());
    session.requireEcho(session.order().terminator().orElseThrow().hasFinish());
  }

  private static void heartbeat(RuleContext context) throws InterruptedException {
    CheckedStream session = blockedSession(context);
    idle(context);
    context.heartbeat();
    session.send(Requests.CANCEL).awaitTerminator();
  }

  /** A session whose worker has output to send, and no credit for it. */
  static CheckedStream blockedSession(RuleContext context) throws InterruptedException {
    CheckedStream session = context.session().sendBulk();
    if (!runsOutOfCredit(context, session, context.timeouts().ending())) {
      // Its output may be waiting for that.
      requireBlocked(context, session.send(Requests.FINISH));
    }
    return session;
  }

  private static void requireBlocked(RuleContext context, CheckedStream session)
      throws InterruptedException {
    if (!runsOutOfCredit(context, session, context.timeouts().answer())) {
      // If the worker has failed or hangs, the rule must fail and not be skipped.
      session.awaitFinishResponse();
      throw new NotApplicable("the worker's output did not use up its credit");
    }
  }

  /** Reads nothing meanwhile, so that the worker gets no credit back. */
  private static boolean runsOutOfCredit(RuleContext context, CheckedStream session, Duration limit)
      throws InterruptedException {
    if (!session.frames().awaitNoCredit(limit)) {
      return false;
    }
    context.received().add("batches until it had no credit");
    return true;
  }

  /** Gives the worker a moment to break the format, and reads nothing. */
  private static void idle(RuleContext context) throws InterruptedException {
    context.frames().await(context.timeouts().pause(), () -> false);
  }
}
