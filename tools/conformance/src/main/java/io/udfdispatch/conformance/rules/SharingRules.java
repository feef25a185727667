package io.udfdispatch.conformance.rules;

import io.udfdispatch.conformance.rules.Rule.Need;
import java.util.List;

/** What a worker promises with supports_reuse and supports_concurrent_udfs. */
final class SharingRules {
  private SharingRules() {}

  static List<Rule> all() {
    return List.of(
        Rule.must(
            "reuse",
            "A session follows a finished one",
            context -> follow(context, context.session().sendRows(3).finish()),
            Need.REUSE),
        Rule.must(
            "reuse-after-cancel",
            "A session follows a cancelled one, and gets none of its rows",
            context -> follow(context, context.session().sendRows(3).cancel()),
            Need.REUSE),
        Rule.should(
            "reuse-after-error",
            "A session follows a failed one",
            context -> follow(context, ErrorRules.provoke(context.session())),
            Need.REUSE),
        Rule.should(
            "stream-dropped",
            "The worker lives on after a broken stream",
            SharingRules::dropped,
            Need.REUSE),
        Rule.must(
            "concurrent",
            "Sessions side by side keep their own rows",
            SharingRules::concurrent,
            Need.CONCURRENCY),
        Rule.must(
            "concurrent-cancel",
            "Cancel on one stream leaves another alone",
            SharingRules::concurrentCancel,
            Need.CONCURRENCY));
  }

  private static void follow(RuleContext context, CheckedStream earlier)
      throws InterruptedException {
    earlier.finishUp();
    context.session().sendRows(3).finish();
  }

  /**
   * The protocol asks only for clean-up, which an exit achieves too. No session follows, because
   * nothing tells when the worker has finished cleaning up.
   */
  private static void dropped(RuleContext context) throws InterruptedException {
    context.session().sendRows(3).drop();
    context.idle();
    context.heartbeat();
  }

  private static void concurrent(RuleContext context) throws InterruptedException {
    CheckedStream first = context.session();
    CheckedStream second = context.session();
    for (int round = 0; round < 3; round++) {
      first.sendRows(2);
      second.sendRows(3);
    }
    second.finish();
    first.finish();
  }

  private static void concurrentCancel(RuleContext context) throws InterruptedException {
    CheckedStream kept = context.session().sendRows(3);
    context.session().sendRows(3).cancel();
    kept.sendRows(3).finish();
  }
}
