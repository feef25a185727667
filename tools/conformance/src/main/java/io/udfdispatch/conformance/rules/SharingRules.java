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
            probe -> follow(probe, probe.session().sendRows(3).finish()),
            Need.REUSE),
        Rule.must(
            "reuse-after-cancel",
            "A session follows a cancelled one, and gets none of its rows",
            probe -> follow(probe, probe.session().sendRows(3).cancel()),
            Need.REUSE),
        Rule.should(
            "reuse-after-error",
            "A session follows a failed one",
            SharingRules::afterError,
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

  private static void follow(Probe probe, Dialogue earlier) throws InterruptedException {
    earlier.conclude();
    probe.session().sendRows(3).finish();
  }

  private static void afterError(Probe probe) throws InterruptedException {
    Dialogue failed = probe.session();
    ErrorRules.provoke(failed);
    follow(probe, failed);
  }

  /**
   * The protocol asks only for clean-up, which an exit achieves too. No session follows, because
   * nothing tells when the worker has finished cleaning up.
   */
  private static void dropped(Probe probe) throws InterruptedException {
    probe.session().sendRows(3).drop();
    probe.idle();
    probe.heartbeat();
  }

  private static void concurrent(Probe probe) throws InterruptedException {
    Dialogue first = probe.session();
    Dialogue second = probe.session();
    for (int round = 0; round < 3; round++) {
      first.sendRows(2);
      second.sendRows(3);
    }
    second.finish();
    first.finish();
  }

  private static void concurrentCancel(Probe probe) throws InterruptedException {
    Dialogue kept = probe.session().sendRows(3);
    probe.session().sendRows(3).cancel();
    kept.sendRows(3).finish();
  }
}
