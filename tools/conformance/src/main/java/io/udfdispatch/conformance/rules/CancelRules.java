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
            probe -> probe.open().cancel()),
        Rule.must(
            "cancel-between-chunks",
            "Cancel between chunks gets CancelResponse",
            CancelRules::chunks),
        Rule.must(
            "cancel-during-init",
            "Cancel straight after Init gets CancelResponse",
            probe -> probe.open(probe.requests().init(), "").cancel()),
        Rule.must(
            "cancel-before-finish",
            "Cancel in place of Finish gets CancelResponse",
            probe -> probe.session().sendRows(3).sendRows(3).cancel().requireEcho(false)),
        Rule.must(
            "cancel-closes",
            "The stream is closed after CancelResponse",
            probe -> probe.session().cancel().awaitClose()),
        Rule.must(
            "cancel-after-finish",
            "Finish and then Cancel get one terminator, of either kind",
            CancelRules::afterFinish),
        Rule.must(
            "cancel-too-late",
            "Cancel after FinishResponse is ignored",
            probe -> probe.session().finish().send(Requests.CANCEL).awaitClose()));
  }

  private static void chunks(Probe probe) throws InterruptedException {
    List<UdfRequest> start = probe.requests().unfinishedHandshake();
    Dialogue dialogue = probe.open().send(start).cancel();
    Breach.unless(!dialogue.order().accepted(), "no acceptance of half a payload");
  }

  private static void afterFinish(Probe probe) throws InterruptedException {
    Dialogue session = probe.session().sendRows(3).send(Requests.FINISH).send(Requests.CANCEL);
    UdfControlResponse terminator = session.awaitTerminator();
    session.requireEcho(terminator.hasFinish() && !terminator.getFinish().hasError());
  }
}
