package io.udfdispatch.conformance.rules;

import java.util.List;
import org.apache.spark.udf.worker.UdfControlResponse;
import org.apache.spark.udf.worker.UdfRequest;

/** Cancel, at each point of a stream. */
final class CancelRules {
  private CancelRules() {}

  static List<Rule> all() {
    return List.of(
        Rule.must(
            "cancel-before-init",
            "Cancel as the first message gets CancelResponse",
            context -> context.open().cancel()),
        Rule.must(
            "cancel-between-chunks",
            "Cancel between chunks gets CancelResponse",
            CancelRules::chunks),
        Rule.must(
            "cancel-during-init",
            "Cancel straight after Init gets CancelResponse",
            context -> context.open(context.init(), "").cancel()),
        Rule.must(
            "cancel-before-finish",
            "Cancel in place of Finish gets CancelResponse",
            context -> context.session().sendRows(3).sendRows(3).cancel().requireEcho(false)),
        Rule.must(
            "cancel-closes",
            "The stream is closed after CancelResponse",
            context -> context.session().cancel().awaitClose()),
        Rule.must(
            "cancel-after-finish",
            "Finish and then Cancel get one terminator, of either kind",
            CancelRules::afterFinish),
        Rule.must(
            "cancel-too-late",
            "Cancel after FinishResponse is ignored",
            context -> context.session().finish().send(Requests.CANCEL).awaitClose()));
  }

  private static void chunks(RuleContext context) throws InterruptedException {
    List<UdfRequest> start = Requests.unfinishedHandshake(context.init());
    CheckedStream stream = context.open().send(start).cancel();
    RuleViolation.unless(!stream.order().accepted(), "no acceptance of half a payload");
  }

  private static void afterFinish(RuleContext context) throws InterruptedException {
    CheckedStream session =
        context.session().sendRows(3).send(Requests.FINISH).send(Requests.CANCEL);
    UdfControlResponse terminator = session.awaitTerminator();
    session.requireEcho(terminator.hasFinish() && !terminator.getFinish().hasError());
  }
}
