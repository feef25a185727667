package io.udfdispatch.console.http;

import io.udfdispatch.support.Threads;
import io.udfdispatch.support.Timer;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * Runs requests with bounded threads, queue and time.
 *
 * <p>The JDK's server reads and writes on these threads with no time-out, and its own limits are
 * properties of the whole JVM. An interrupt closes the channel that a thread is blocked on, and so
 * ends a request whose client has stalled.
 */
final class Exchanges implements Executor, AutoCloseable {
  static final int THREADS = 8;
  static final int QUEUE = 32;

  /** Counted from a request's first byte, so stalled clients use up their time side by side. */
  static final Duration LIMIT = Duration.ofSeconds(5);

  /** What a request gets at least, since the wait in the queue was not its own fault. */
  static final Duration TURN = Duration.ofSeconds(1);

  private final Timer timer;
  private final ThreadPoolExecutor pool;

  Exchanges(Threads threads, Timer timer) {
    this.timer = timer;
    pool =
        new ThreadPoolExecutor(
            THREADS,
            THREADS,
            10,
            TimeUnit.SECONDS,
            new ArrayBlockingQueue<>(QUEUE),
            task -> threads.create("http", task));
    pool.allowCoreThreadTimeOut(true);
  }

  /** When this throws for want of room, the server closes the connection. */
  @Override
  public void execute(Runnable exchange) {
    Duration due = timer.now().plus(LIMIT);
    pool.execute(new TimedExchange(exchange, due).task);
  }

  private final class TimedExchange {
    /** Unlike a bare interrupt, a late cancel cannot hit the thread's next request. */
    final FutureTask<Boolean> task;

    TimedExchange(Runnable exchange, Duration due) {
      task = new FutureTask<>(() -> runUntil(exchange, due), true);
    }

    /** The alarm is set in here: a task that is cancelled unstarted leaves its connection open. */
    private void runUntil(Runnable exchange, Duration due) {
      Duration left = Collections.max(List.of(due.minus(timer.now()), TURN));
      Timer.Timeout alarm = timer.schedule(left, () -> task.cancel(true));
      try {
        exchange.run();
      } finally {
        alarm.cancel();
      }
    }
  }

  @Override
  public void close() {
    pool.shutdownNow();
  }
}
