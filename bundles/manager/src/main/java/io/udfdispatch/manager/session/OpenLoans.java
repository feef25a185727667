package io.udfdispatch.manager.session;

import io.udfdispatch.support.Timer;
import io.udfdispatch.support.Timer.Timeout;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The batches that were on loan when their sessions were closed. Each is abandoned once a reader
 * that raced the close has had time to finish. Thread-safe.
 */
public final class OpenLoans implements AutoCloseable {
  private static final Duration DELAY = Duration.ofSeconds(10);

  private final Timer timer;

  // Guarded by this.
  private final Map<Runnable, Timeout> waiting = new HashMap<>();
  private boolean closed;

  public OpenLoans(Timer timer) {
    this.timer = timer;
  }

  /** Runs the end of a loan after the delay, or when this is closed. It may be run twice. */
  void add(Runnable end) {
    synchronized (this) {
      if (!closed) {
        waiting.put(end, timer.schedule(DELAY, () -> run(end)));
        return;
      }
    }
    end.run();
  }

  private void run(Runnable end) {
    synchronized (this) {
      waiting.getOrDefault(end, Timeout.NONE).cancel();
      waiting.remove(end);
    }
    end.run();
  }

  @Override
  public void close() {
    List<Runnable> ends;
    synchronized (this) {
      closed = true;
      ends = List.copyOf(waiting.keySet());
    }
    ends.forEach(this::run);
  }
}
