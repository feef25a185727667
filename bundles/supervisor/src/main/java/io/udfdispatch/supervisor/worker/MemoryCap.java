package io.udfdispatch.supervisor.worker;

import io.udfdispatch.supervisor.process.ChildProcess;
import io.udfdispatch.supervisor.process.Race;
import io.udfdispatch.support.Timer;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;

/**
 * Limits the memory of a process tree, by measuring it while the worker's thread waits. A limit on
 * address space would stop a JVM from starting, and control groups need rights that a host seldom
 * has.
 *
 * @param bytes the cap, or {@link Long#MAX_VALUE} for none
 * @param watched whether the size matters at all, so that descendants must be noted
 */
record MemoryCap(long bytes, boolean watched, Timer timer) {
  private static final Duration SAMPLING = Duration.ofMillis(100);

  /** Waits like {@link Race#await}. If the tree outgrows the cap, kills it and returns its size. */
  OptionalLong await(ChildProcess process, Duration limit, CompletableFuture<?>... futures) {
    if (!watched) {
      Race.await(timer, limit, futures);
      return OptionalLong.empty();
    }
    Duration end = timer.now().plus(limit);
    for (Duration left = limit; left.compareTo(Duration.ZERO) > 0; left = end.minus(timer.now())) {
      Race.await(timer, Collections.min(List.of(left, SAMPLING)), futures);
      if (Arrays.stream(futures).anyMatch(CompletableFuture::isDone)) {
        break;
      }
      process.tree().searchCheaply();
      // The unshared size is slow to measure, and is never larger than the resident size.
      long size = process.residentBytes() > bytes ? process.tree().unsharedBytes() : 0;
      if (size > bytes) {
        process.kill();
        return OptionalLong.of(size);
      }
    }
    return OptionalLong.empty();
  }
}
