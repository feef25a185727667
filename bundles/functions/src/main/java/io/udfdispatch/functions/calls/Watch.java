package io.udfdispatch.functions.calls;

import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.functions.calls.Codec.Answer;
import io.udfdispatch.support.Deadline;
import io.udfdispatch.support.Threads;
import io.udfdispatch.support.Words;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;

/**
 * Looks after a handle while that has work: it ends overdue and cancelled calls, stops a function
 * that nobody waits for, and adds threads where calls pile up. A timer for each call would cost
 * more than the call does. Thread-safe.
 */
public final class Watch {
  private static final long INTERVAL_NANOS = Duration.ofMillis(10).toNanos();

  private final Terms terms;
  private final CallQueue queue;
  private final Deliveries deliveries;
  private final Lanes lanes;
  private final Threads threads;
  private final AtomicBoolean isRunning = new AtomicBoolean();
  private volatile boolean isClosing;
  private volatile boolean cancelsAll;

  Watch(Batches batches, Lanes lanes, Threads threads) {
    this.lanes = lanes;
    this.threads = threads;
    terms = batches.terms();
    queue = batches.queue();
    deliveries = batches.deliveries();
  }

  /** Call it after a call has joined the queue. */
  void ensureRunning() {
    if (!isRunning.get() && isRunning.compareAndSet(false, true)) {
      try {
        threads.start("watch", this::run);
      } catch (OutOfMemoryError noThread) {
        isRunning.set(false);
        deliveries.end(queue.drain(), index -> Answer.failed(Failures.of(noThread)));
      }
    }
  }

  private void run() {
    do {
      try {
        while (hasWork()) {
          LockSupport.parkNanos(INTERVAL_NANOS);
          check(System.nanoTime());
        }
      } finally {
        isRunning.set(false);
      }
      // Whoever came just now may have counted on this thread.
    } while (hasWork() && isRunning.compareAndSet(false, true));
  }

  private boolean hasWork() {
    return lanes.count() > 0 || !queue.isIdle() || deliveries.backlog() > 0;
  }

  private void check(long now) {
    long timeout = terms.timeout().toNanos();
    boolean isCancelled = cancelsAll;
    List<Call> calls = queue.unwanted(call -> isCancelled || now - call.startNanos >= timeout);
    calls.removeIf(Call::hasEnded);
    deliveries.end(
        calls,
        index -> {
          Call call = calls.get(index);
          return isCancelled || call.isGivenUp() ? call.cancellation("was cancelled") : late(call);
        });
    queue.abandon().forEach(seat -> seat.conversation.cancel());
    deliveries.check(now);
    if (isClosing && queue.isIdle()) {
      lanes.stopOpening();
    }
    lanes.check(now);
  }

  private Answer late(Call call) {
    String cause =
        call.mayHaveRun
            ? "It may have run. The function, or another call in its batch, is too slow or hangs."
            : "It has not run, since no worker was free or had loaded the function."
                + lanes.latestProblem();
    return Answer.failed(
        UdfException.of(
            Kind.TIMEOUT,
            "The call of %s got no answer within its time-out of %s. %s"
                .formatted(call.function(), Words.duration(terms.timeout()), cause)));
  }

  /** Refuses further calls. */
  public void beginClosing() {
    queue.close();
    isClosing = true;
  }

  /** Waits for the calls and for all threads. After that time, or an interrupt, it cancels them. */
  public void close(Deadline patience) {
    beginClosing();
    boolean wasInterrupted = false;
    while (lanes.count() > 0 || !queue.isIdle()) {
      // A call that has just joined the queue may not have started the watch yet.
      ensureRunning();
      LockSupport.parkNanos(INTERVAL_NANOS / 10);
      wasInterrupted |= Thread.interrupted();
      if (wasInterrupted || patience.hasPassed()) {
        cancelsAll = true;
      }
    }
    threads.awaitEnd();
    deliveries.close();
    if (wasInterrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
