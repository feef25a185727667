package io.udfdispatch.cli.run;

import io.udfdispatch.cli.log.ProgressBar.State;
import java.util.OptionalDouble;

/**
 * Counts batches for the progress bar. Tens of megabytes can be queued for a slow function, so a
 * batch counts as done only when a batch has come back for it. Thread-safe.
 */
final class ProgressCounter {
  private long rowsSent;
  private long batchesSent;
  private long batchesReturned;

  synchronized void sent(long rows) {
    rowsSent += rows;
    batchesSent++;
  }

  synchronized void returned() {
    batchesReturned++;
  }

  synchronized long rowsSent() {
    return rowsSent;
  }

  /** The state, given the share of the table that has been sent. */
  synchronized State state(OptionalDouble shareSent) {
    if (batchesSent == 0) {
      return new State("Starting", OptionalDouble.empty(), 0);
    }
    if (batchesReturned == 0) {
      // A function that aggregates gives no sign until its end.
      return shareSent.orElse(0) < 1
          ? new State("Sending", shareSent, rowsSent)
          : new State("Running", OptionalDouble.empty(), 0);
    }
    double done = Math.min(1, (double) batchesReturned / batchesSent);
    return new State(
        "Running",
        shareSent.stream().map(share -> share * done).findFirst(),
        Math.round(rowsSent * done));
  }
}
