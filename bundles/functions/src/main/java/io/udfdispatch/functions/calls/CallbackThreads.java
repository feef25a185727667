package io.udfdispatch.functions.calls;

import io.udfdispatch.support.Threads;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Completes the futures that users hold, on threads that do nothing else. Thread-safe.
 *
 * <p>One thread serves quick callbacks best. Another joins it whenever a callback holds it up.
 */
final class CallbackThreads {
  private static final int MOST_THREADS = 64;
  private static final long PATIENCE_NANOS = Duration.ofMillis(2).toNanos();
  private static final Duration THREAD_IDLE_TIME = Duration.ofSeconds(1);
  private static final ThreadLocal<Integer> DEPTH = new ThreadLocal<>();

  private final Queue<Call> ended = new ConcurrentLinkedQueue<>();
  private final AtomicInteger backlog = new AtomicInteger();
  private final AtomicInteger running = new AtomicInteger();
  private final int depth;
  private final ThreadPoolExecutor pool;
  private volatile long latestStartNanos;

  CallbackThreads(int depth, Threads threads) {
    this.depth = depth;
    pool =
        new ThreadPoolExecutor(
            0,
            MOST_THREADS,
            THREAD_IDLE_TIME.toNanos(),
            TimeUnit.NANOSECONDS,
            new SynchronousQueue<>(),
            task -> threads.create("callbacks", task),
            // One of the busy threads will go on with the backlog.
            (task, full) -> running.decrementAndGet());
  }

  /** How many callbacks, of any handle, have led to the code that this thread runs. */
  static int depthOfCaller() {
    Integer own = DEPTH.get();
    return own == null ? 0 : own + 1;
  }

  /** Call {@link #wake} after the last of these. */
  void add(Call call) {
    backlog.incrementAndGet();
    ended.add(call);
  }

  void wake(long nowNanos) {
    if (!ended.isEmpty() && (running.get() == 0 || nowNanos - latestStartNanos > PATIENCE_NANOS)) {
      addThread();
    }
  }

  /** The calls that have ended, and whose futures are not complete yet. */
  int backlog() {
    return backlog.get();
  }

  /** Call it now and then while there is a backlog. */
  void check(long nowNanos) {
    Call oldest = ended.peek();
    if (oldest != null && nowNanos - oldest.endNanos() > PATIENCE_NANOS) {
      addThread();
    }
  }

  private void addThread() {
    running.incrementAndGet();
    pool.execute(this::deliverAll);
  }

  private void deliverAll() {
    DEPTH.set(depth);
    do {
      for (Call call; (call = ended.poll()) != null; ) {
        backlog.decrementAndGet();
        latestStartNanos = System.nanoTime();
        call.deliver();
        // A callback's interrupt is not meant for the next one.
        Thread.interrupted();
      }
      running.decrementAndGet();
      // A call that came just now may have counted on this thread.
    } while (!ended.isEmpty() && running.compareAndSet(0, 1));
    DEPTH.remove();
  }

  /** The threads end once the backlog has. */
  void close() {
    pool.shutdown();
  }
}
