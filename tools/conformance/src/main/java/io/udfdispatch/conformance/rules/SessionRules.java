package io.udfdispatch.conformance.rules;

import java.util.List;

/** A session in which nothing goes wrong. */
final class SessionRules {
  static final Rule ECHO =
      Rule.must(
          "echo",
          "Init, a batch and Finish get InitResponse, the rows and FinishResponse",
          context -> context.session().sendRows(6).finish());

  private SessionRules() {}

  static List<Rule> all() {
    return List.of(
        ECHO,
        Rule.must("order", "The rows of many batches come back in order", SessionRules::order),
        Rule.must(
            "empty-batch",
            "Batches without rows are taken first, between and last",
            context ->
                context
                    .session()
                    .sendRows(0)
                    .sendRows(3)
                    .sendRows(0)
                    .sendRows(3)
                    .sendRows(0)
                    .finish()),
        Rule.must(
            "finish-without-input",
            "Finish straight after InitResponse gets FinishResponse",
            context -> context.session().finish()),
        Rule.must("finish-awaited", "No terminator comes before Finish", SessionRules::awaited),
        Rule.must(
            "finish-drains",
            "All output precedes FinishResponse, even for a slow reader",
            SessionRules::drains),
        Rule.must(
            "finish-closes",
            "The stream is closed after FinishResponse",
            context -> context.session().sendRows(3).finish().awaitClose()));
  }

  private static void order(RuleContext context) throws InterruptedException {
    CheckedStream session = context.session();
    for (int batch = 0; batch < 50; batch++) {
      // Large before small, so that a worker with a thread for each batch finishes them out of
      // turn.
      session.sendRows(batch % 5 == 0 ? 500 : 2);
    }
    session.finish();
  }

  private static void awaited(RuleContext context) throws InterruptedException {
    CheckedStream session = context.session().sendRows(3);
    session.pause(() -> false);
    session.sendRows(3).finish();
  }

  private static void drains(RuleContext context) throws InterruptedException {
    CheckedStream session = context.session().sendBulk().send(Requests.FINISH);
    context.idle();
    session.awaitFinishResponse();
  }
}
