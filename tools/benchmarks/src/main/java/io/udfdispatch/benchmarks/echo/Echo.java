package io.udfdispatch.benchmarks.echo;

import static java.util.concurrent.TimeUnit.MINUTES;

import io.udfdispatch.benchmarks.measure.Side;
import io.udfdispatch.support.Deadline;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;

/** A way to send batches to another process and get them back. Each call is one session. */
public interface Echo {
  /** Sends the batch once, and then until the end, with several under way. Counts the answers. */
  long stream(Batch batch, Deadline end) throws Exception;

  /** The same, but each waits for the answer to the one before. */
  long sendOneAtATime(Batch batch, Deadline end) throws Exception;

  /** A side whose figure is bytes a second in each direction, over so many sessions at once. */
  default Side throughput(int batchBytes, int sessions) {
    List<Batch> batches = Stream.generate(() -> new Batch(batchBytes)).limit(sessions).toList();
    return time -> {
      ExecutorService callers = Executors.newFixedThreadPool(sessions);
      try {
        long start = System.nanoTime();
        Deadline end = Deadline.after(time);
        List<Callable<Long>> streams =
            batches.stream().<Callable<Long>>map(batch -> () -> stream(batch, end)).toList();
        double answers = 0;
        for (Future<Long> count : callers.invokeAll(streams, 2, MINUTES)) {
          answers += count.get();
        }
        return answers * batchBytes * 1e9 / (System.nanoTime() - start);
      } finally {
        callers.shutdownNow();
      }
    };
  }

  /** A side whose figure is the seconds from a batch to its answer. */
  default Side roundTrip(int batchBytes) {
    Batch batch = new Batch(batchBytes);
    return time -> {
      long start = System.nanoTime();
      long answers = sendOneAtATime(batch, Deadline.after(time));
      return (System.nanoTime() - start) / 1e9 / answers;
    };
  }
}
