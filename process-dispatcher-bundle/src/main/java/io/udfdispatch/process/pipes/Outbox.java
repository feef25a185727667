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
  /** Far more than credit allows a worker that reads. Sessions bound the other queue. */
  private static final int MOST_URGENT = 100_000;

  /** Hears what became of a frame. */
  @FunctionalInterface
  interface Receipt {
    Receipt NONE = written -> {};

    void settle(boolean written);
  }

  private record Entry(Frame frame, Receipt receipt) {}

  private final Queue<Frame> urgent = new ArrayDeque<>();
  private final Queue<Entry> ordinary = new ArrayDeque<>();
  private boolean closed;

  /** Whether the writer has been called since it last found nothing. Read without the lock. */
  private volatile boolean called;

  synchronized void addUrgent(Frame frame) {
    if (!closed) {
      urgent.add(frame);
      callWriter();
    }
  }

  /** For a frame that nobody waits for. It goes with the next, and so wakes nobody. */
  synchronized void addLazily(Frame frame) {
    if (!closed) {
      urgent.add(frame);
    }
  }

  /** Returns false, and never settles the receipt, if it is too late. */
  synchronized boolean add(Frame frame, Receipt receipt) {
    if (!closed) {
      ordinary.add(new Entry(frame, receipt));
      callWriter();
    }
    return !closed;
  }

  /** Takes out what a stream has waiting, and returns the receipts for the caller to settle. */
  synchronized List<Receipt> withdraw(int stream) {
    Predicate<Entry> ofStream = entry -> entry.frame().stream() == stream;
    List<Receipt> receipts = ordinary.stream().filter(ofStream).map(Entry::receipt).toList();
    ordinary.removeIf(ofStream);
    return receipts;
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
          entry.receipt().settle(written);
        }
      }
      out.flush();
      briefly.until(() -> called);
    }
  }

  private void callWriter() {
    called = true;
    notifyAll();
  }

  private synchronized boolean awaitFrame() throws InterruptedException {
    while (!closed && urgent.isEmpty() && ordinary.isEmpty()) {
      wait();
    }
    return !closed;
  }

  private synchronized @Nullable Entry poll() {
    called = false;
    return urgent.isEmpty() ? ordinary.poll() : new Entry(urgent.remove(), Receipt.NONE);
  }

  /** Drops what waits. May be repeated. */
  void close() {
    List<Entry> dropped;
    synchronized (this) {
      closed = true;
      dropped = List.copyOf(ordinary);
      ordinary.clear();
      urgent.clear();
      callWriter();
    }
    dropped.forEach(entry -> entry.receipt().settle(false));
  }
}
