package io.udfdispatch.worker.cleanup;

import io.udfdispatch.support.Deadline;
import io.udfdispatch.support.Words;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Finds the leaks that no other clean-up knows of, by asking whether the class loaders of ended
 * functions can be collected. That takes a full collection, so it is done only when the heap has
 * grown. Thread-safe.
 */
final class HeapCheck {
  private static final long MOST_HELD_BYTES = 128 << 20;
  private static final int MOST_HELD_LOADERS = 100;
  private static final int MOST_UNCHECKED_LOADERS = 1000;

  /** Unless the heap is half full, checks take at most one part in so many of the worker's time. */
  private static final int TIME_SHARE = 100;

  private static final Duration THREAD_END = Duration.ofSeconds(1);

  private final Runtime runtime = Runtime.getRuntime();
  private final long limit = Math.min(MOST_HELD_BYTES, runtime.maxMemory() / 4);
  private final List<WeakReference<ClassLoader>> ended = new ArrayList<>();
  private long usedAfterCheck;
  private Deadline pause = Deadline.after(Duration.ZERO);

  synchronized void watch(ClassLoader loader) {
    countHeld();
    ended.add(new WeakReference<>(loader));
  }

  synchronized boolean isDue() {
    long used = used();
    // A worker that runs only one function, as for udf run, should not pay for a check.
    boolean hasGrown = ended.size() > 1 && used - usedAfterCheck > limit;
    return used > runtime.maxMemory() / 2
        || ((hasGrown || ended.size() > MOST_UNCHECKED_LOADERS) && pause.hasPassed());
  }

  /** Checks on a new thread, since this one's thread-locals may hold the function until it ends. */
  void checkAfterThisThread(
      boolean ranOutOfMemory, Consumer<LastingEffect> listener, Runnable next) {
    Thread function = Thread.currentThread();
    Runnable check =
        () -> {
          Deadline.after(THREAD_END).join(function);
          check(ranOutOfMemory).ifPresent(listener);
          next.run();
        };
    ThreadGroup outside = function.getThreadGroup().getParent();
    Thread thread = new Thread(outside, check, "udf-heap-check", 0, false);
    thread.setDaemon(true);
    thread.start();
  }

  private synchronized Optional<LastingEffect> check(boolean ranOutOfMemory) {
    long start = System.nanoTime();
    System.gc();
    pause = Deadline.after(Duration.ofNanos(System.nanoTime() - start).multipliedBy(TIME_SHARE));
    usedAfterCheck = used();
    int held = countHeld();
    if (held == 0 || (usedAfterCheck <= limit && held <= MOST_HELD_LOADERS)) {
      return Optional.empty();
    }
    String reason =
        "The classes of %s cannot be freed, and %s MiB of the heap's %s MiB stay in use."
            .formatted(
                Words.count(held, "ended function"),
                usedAfterCheck >> 20,
                runtime.maxMemory() >> 20);
    // Until memory has run out, a cache with soft references may be all that holds them.
    return Optional.of(new LastingEffect(reason, ranOutOfMemory));
  }

  private int countHeld() {
    ended.removeIf(loader -> loader.refersTo(null));
    return ended.size();
  }

  private long used() {
    return runtime.totalMemory() - runtime.freeMemory();
  }
}
