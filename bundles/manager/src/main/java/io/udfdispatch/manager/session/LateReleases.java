package io.udfdispatch.manager.session;

import io.udfdispatch.support.Timer;
import io.udfdispatch.support.Timer.Timeout;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Takes back the batches that were on loan when their sessions were closed, once a reader that
 * raced the close has had time to finish. Thread-safe.
 */
public final class LateReleases implements AutoCloseable {
  private static final Duration DELAY = Duration.ofSeconds(10);

  private final Timer timer;

  // Guarded by this.
  private final Map<Runnable, Timeout> waiting = new HashMap<>();
  private boolean closed;

  public LateReleases(Timer timer) {
    this.timer = timer;
  }

  /** Runs the release after the delay, or when this is closed. It may be run twice. */
  void add(Runnable release) {
    synchronized (this) {
      if (!closed) {
        waiting.put(release, timer.schedule(DELAY, () -> run(release)));
        return;
      }
    }
    release.run();
  }

  private void run(Runnable release) {
    synchronized (this) {
      waiting.getOrDefault(release, Timeout.NONE).cancel();
      waiting.remove(release);
    }
    release.run();
  }

  @Override
  public void close() {
    List<Runnable> releases;
    synchronized (this) {
      closed = true;
      releases = List.copyOf(waiting.keySet());
    }
    releases.forEach(this::run);
  }
}
