package io.udfdispatch.cli.run;

import io.udfdispatch.cli.log.ProgressBar.State;
import io.udfdispatch.tables.Batches;
import java.util.OptionalDouble;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.DictionaryProvider;

/**
 * How far a function is. What was sent says little, since tens of megabytes can wait for a slow
 * function. So a batch counts as done once a batch has come back for it, whatever its rows.
 * Thread-safe.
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

  /** A view of a result, which counts its batches as they are read. */
  Batches counting(Batches result) {
    return new Batches() {
      @Override
      public boolean next() {
        boolean found = result.next();
        if (found) {
          returned();
        }
        return found;
      }

      @Override
      public VectorSchemaRoot root() {
        return result.root();
      }

      @Override
      public DictionaryProvider dictionaries() {
        return result.dictionaries();
      }

      @Override
      public void close() {
        result.close();
      }
    };
  }
}
