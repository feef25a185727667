package io.udfdispatch.process.pipes;

import io.udfdispatch.frames.Frame;
import io.udfdispatch.frames.FrameWriter;
import io.udfdispatch.support.BriefWait;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The frames that wait for a worker's stdin. Urgent ones overtake the rest, so a Cancel or a
 * Heartbeat waits for at most the frame that is being written. Thread-safe, and calls nobody under
 * its lock.
 */
final class Outbox {
  /**
   * Far more than a worker that reads its stdin can cause. The sessions' own limits bound the
   * ordinary queue.
   */
  private static final int MOST_URGENT = 100_000;

  /** Is told whether a frame was written or dropped. */
  @FunctionalInterface
  interface WriteCallback {
    WriteCallback NONE = written -> {};

    void onDone(boolean written);
  }

  private record Entry(Frame frame, WriteCallback callback) {}

  private final Queue<Frame> urgent = new ArrayDeque<>();
  private final Queue<Entry> ordinary = new ArrayDeque<>();
  private boolean closed;

  /** Whether the writer has been woken since it last looked for a frame. Read without the lock. */
  private volatile boolean woken;

  synchronized void addUrgent(Frame frame) {
    if (!closed) {
      urgent.add(frame);
      wakeWriter();
    }
  }

  /** For a frame that nobody waits for. It goes with the next, and so wakes nobody. */
  synchronized void addLazily(Frame frame) {
    if (!closed) {
      urgent.add(frame);
    }
  }

  /** Returns false, and never calls the callback, if the outbox is closed. */
  synchronized boolean add(Frame frame, WriteCallback callback) {
    if (!closed) {
      ordinary.add(new Entry(frame, callback));
      wakeWriter();
    }
    return !closed;
  }

  /** Removes a stream's waiting frames, and returns their callbacks, which the caller must call. */
  synchronized List<WriteCallback> withdraw(int stream) {
    Predicate<Entry> ofStream = entry -> entry.frame().stream() == stream;
    List<WriteCallback> callbacks =
        ordinary.stream().filter(ofStream).map(Entry::callback).toList();
    ordinary.removeIf(ofStream);
    return callbacks;
  }

  /** Whether the worker has long gone on sending without reading the answers. */
  synchronized boolean isIgnored() {
    return urgent.size() > MOST_URGENT;
  }

  /** Writes frames until it is closed. For one thread. */
  void drainTo(FrameWriter out) throws IOException, InterruptedException {
    BriefWait briefly = new BriefWait();
    while (awaitFrame()) {
      for (Entry entry = poll(); entry != null; entry = poll()) {
        boolean written = false;
        try {
          out.write(entry.frame());
          written = true;
        } finally {
          entry.callback().onDone(written);
        }
      }
      out.flush();
      briefly.until(() -> woken);
    }
  }

  private void wakeWriter() {
    woken = true;
    notifyAll();
  }

  private synchronized boolean awaitFrame() throws InterruptedException {
    while (!closed && urgent.isEmpty() && ordinary.isEmpty()) {
      wait();
    }
    return !closed;
  }

  private synchronized @Nullable Entry poll() {
    woken = false;
    return urgent.isEmpty() ? ordinary.poll() : new Entry(urgent.remove(), WriteCallback.NONE);
  }

  /** Drops what waits. May be repeated. */
  void close() {
    List<Entry> dropped;
    synchronized (this) {
      closed = true;
      dropped = List.copyOf(ordinary);
      ordinary.clear();
      urgent.clear();
      wakeWriter();
    }
    dropped.forEach(entry -> entry.callback().onDone(false));
  }
}
