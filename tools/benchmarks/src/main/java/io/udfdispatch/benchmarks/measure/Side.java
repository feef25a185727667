package io.udfdispatch.benchmarks.measure;

import io.udfdispatch.support.Deadline;
import java.time.Duration;
import java.util.concurrent.Callable;

/** One way of doing a benchmark's work. It checks its results, and throws if one is wrong. */
@FunctionalInterface
public interface Side {
  /** Works for about this long, and at least once. Returns the round's figure. */
  double round(Duration time) throws Exception;

  /** One piece of work. */
  @FunctionalInterface
  interface Work {
    void run() throws Exception;
  }

  /** A side whose figure is the work's mean time, in seconds. */
  static Side timing(Work work) {
    return timingPartOf(() -> time(work));
  }

  /** The same, for work that measures and returns its own time. */
  static Side timingPartOf(Callable<Duration> work) {
    return time -> {
      Deadline end = Deadline.after(time);
      long nanos = 0;
      long count = 0;
      do {
        nanos += work.call().toNanos();
        count++;
      } while (!end.hasPassed());
      return nanos / 1e9 / count;
    };
  }

  static Duration time(Work work) throws Exception {
    long start = System.nanoTime();
    work.run();
    return Duration.ofNanos(System.nanoTime() - start);
  }
}
