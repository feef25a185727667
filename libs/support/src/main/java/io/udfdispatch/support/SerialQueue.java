package io.udfdispatch.support;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Runs tasks one at a time and in order, on whichever thread asks first. A state machine adds its
 * calls to foreign code while it holds its lock, and drains them once it has let go.
 */
public final class SerialQueue {
  private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
  private final AtomicBoolean draining = new AtomicBoolean();

  public void add(Runnable task) {
    tasks.add(task);
  }

  /** Runs the tasks, unless another call is doing so, on this thread or another. */
  public void drain() {
    while (!tasks.isEmpty() && draining.compareAndSet(false, true)) {
      try {
        for (Runnable task = tasks.poll(); task != null; task = tasks.poll()) {
          task.run();
        }
      } finally {
        draining.set(false);
      }
    }
  }
}
