package io.udfdispatch.spark.executor;

import io.udfdispatch.api.WorkerSession;
import io.udfdispatch.support.Timer;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Opens a task's session, and cancels it when the task is killed. Spark may kill a task by only
 * setting a flag, for which 4.1 has no listener.
 */
final class KillWatch implements AutoCloseable {
  private static final Duration INTERVAL = Duration.ofMillis(100);

  private final Timer timer;
  private final BooleanSupplier isKilled;
  private Timer.Timeout nextPoll = Timer.Timeout.NONE;
  private @Nullable Thread opener;
  private @Nullable WorkerSession session;
  private boolean hasInterrupted;
  private boolean closed;

  KillWatch(Timer timer, BooleanSupplier isKilled) {
    this.timer = timer;
    this.isKilled = isKilled;
  }

  /** Only an interrupt ends the wait for a worker. If this sends one, it clears the flag again. */
  WorkerSession open(Supplier<WorkerSession> open) {
    synchronized (this) {
      opener = Thread.currentThread();
      nextPoll = timer.schedule(INTERVAL, this::poll);
    }
    WorkerSession opened = null;
    try {
      opened = open.get();
      return opened;
    } finally {
      synchronized (this) {
        opener = null;
        session = opened;
        if (hasInterrupted) {
          Thread.interrupted();
        }
      }
    }
  }

  private void poll() {
    boolean killed = isKilled.getAsBoolean();
    WorkerSession toCancel;
    synchronized (this) {
      if (closed) {
        return;
      }
      if (killed && opener != null) {
        hasInterrupted = true;
        opener.interrupt();
      }
      toCancel = killed ? session : null;
      nextPoll = timer.schedule(INTERVAL, this::poll);
    }
    if (toCancel != null) {
      toCancel.cancel();
    }
  }

  @Override
  public synchronized void close() {
    closed = true;
    nextPoll.cancel();
  }
}
