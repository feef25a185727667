package io.udfdispatch.manager.session;

import io.udfdispatch.spi.BatchBuffer;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Optional;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * The batches that the caller has not pulled yet, and the one that it has on loan. It asks the
 * stream for one batch at a time, and stops asking while it is full. Guarded by the session's lock.
 */
final class OutputQueue {
  private record Entry(BatchBuffer batch, ByteBuffer bytes) {}

  private final Queue<Entry> waiting = new ArrayDeque<>();
  private final ByteBudget budget;
  private final StreamCalls calls;
  private @Nullable BatchBuffer lent;
  private @Nullable Thread puller;
  private boolean abandoned;
  private boolean receiving;
  private boolean discarding;
  private boolean limitLifted;
  private boolean requested;

  OutputQueue(long limitBytes, StreamCalls calls) {
    this.budget = new ByteBudget(limitBytes);
    this.calls = calls;
  }

  /** Starts on a new stream, which has not been asked for anything. */
  void startReceiving() {
    receiving = true;
    requested = false;
    limitLifted = false;
    requestIfRoom();
  }

  /**
   * From now on batches are dropped as they come, so that the terminator behind them is reached.
   */
  void discardArrivals() {
    discarding = true;
    liftLimit();
  }

  /**
   * Requests batches without limit. That is safe when they are dropped, or when the worker is dead
   * and only its transport's buffers remain.
   */
  void liftLimit() {
    limitLifted = true;
    requestIfRoom();
  }

  void stopReceiving() {
    receiving = false;
  }

  boolean expectsBatch() {
    return requested;
  }

  void add(BatchBuffer batch, ByteBuffer bytes) {
    requested = false;
    if (discarding) {
      calls.release(batch);
    } else {
      waiting.add(new Entry(batch, bytes));
      budget.charge(bytes.remaining());
    }
    requestIfRoom();
  }

  boolean isEmpty() {
    return waiting.isEmpty();
  }

  Optional<ByteBuffer> lendNext() {
    if (waiting.isEmpty()) {
      return Optional.empty();
    }
    Entry next = takeNext();
    lent = next.batch();
    puller = Thread.currentThread();
    requestIfRoom();
    return Optional.of(next.bytes());
  }

  void takeBackLent() {
    if (lent != null) {
      calls.release(lent);
      lent = null;
      puller = null;
    }
  }

  /**
   * Ends the loan when the session is closed. If the thread that pulled the batch closes it, nobody
   * is reading the batch. Otherwise somebody may be, so the batch stays valid.
   */
  void endLoan() {
    if (Thread.currentThread().equals(puller)) {
      takeBackLent();
    } else {
      abandonLoan();
    }
  }

  /**
   * Tells the transport that the batch may never be released. A later pull or close by its reader
   * still releases it.
   */
  void abandonLoan() {
    if (lent != null && !abandoned) {
      abandoned = true;
      calls.abandon(lent);
    }
  }

  /** Drops what waits. The batch on loan is the caller's, and stays. */
  void clear() {
    while (!waiting.isEmpty()) {
      calls.release(takeNext().batch());
    }
  }

  private Entry takeNext() {
    Entry next = waiting.remove();
    budget.refund(next.bytes().remaining());
    return next;
  }

  private void requestIfRoom() {
    if (receiving && !requested && (limitLifted || budget.hasRoom())) {
      requested = true;
      calls.request();
    }
  }
}
