package io.udfdispatch.conformance.rules;

import java.util.List;
import org.apache.spark.udf.worker.UdfControlResponse;
import org.apache.spark.udf.worker.UdfRequest;

/**
 * Errors while data flows. An echo never throws, so they are provoked with bytes that are not
 * Arrow. What may follow an error is for {@link ResponseOrder} to judge.
 */
final class ErrorRules {
  static final UdfRequest UNDECODABLE = Requests.data(Requests.NOT_ARROW);

  private ErrorRules() {}

  static List<Rule> all() {
    return List.of(
        Rule.must(
            "error-in-band",
            "Undecodable data gets an error with a kind and a message, not a broken stream",
            context -> provoke(context.session().sendRows(3)).awaitClose()),
        Rule.must(
            "error-once",
            "There is one ErrorResponse, however many batches fail",
            context -> finishInError(context.session().send(UNDECODABLE).send(UNDECODABLE))),
        Rule.must(
            "error-ends-output",
            "Batches in flight behind an error give no output after it",
            context -> finishInError(context.session().send(UNDECODABLE).sendRows(3).sendRows(3))),
        Rule.must(
            "error-outranks-finish",
            "After ErrorResponse the terminator is CancelResponse, even if Finish was sent",
            context -> finishInError(context.session().send(UNDECODABLE))));
  }

  /** Makes the session fail, and ends it. A worker may put off all decoding until Finish. */
  static CheckedStream provoke(CheckedStream session) throws InterruptedException {
    session.send(UNDECODABLE);
    if (session.pause(() -> session.order().error().isPresent())) {
      session.cancel();
    } else {
      finishInError(session);
    }
    return session;
  }

  private static void finishInError(CheckedStream session) throws InterruptedException {
    UdfControlResponse terminator = session.send(Requests.FINISH).awaitTerminator();
    if (session.order().error().isEmpty() && Errors.in(terminator).isEmpty()) {
      throw new NotApplicable("the worker took undecodable data without an error");
    }
  }
}
