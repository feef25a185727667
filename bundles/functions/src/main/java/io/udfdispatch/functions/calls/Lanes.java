package io.udfdispatch.functions.calls;

import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.functions.calls.Codec.Answer;
import io.udfdispatch.support.Threads;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The threads that serve a handle. Each has one session at a time, and so one worker, and ends when
 * no call waits. Thread-safe.
 */
final class Lanes {
  /** A wait of this length is for lack of workers, and not for the batch that is under way. */
  private static final long LONG_WAIT_NANOS = Duration.ofMillis(5).toNanos();

  private static final long SLOW_OPENING_NANOS = Duration.ofMillis(100).toNanos();
  private static final long PAUSE_AFTER_FAILURE_NANOS = Duration.ofSeconds(1).toNanos();
  private static final int OPENING_ATTEMPTS = 3;

  private final Terms terms;
  private final CallQueue queue;
  private final Batches batches;
  private final Threads threads;

  /** One lane is kept for the first call, so that it never waits for a further worker's start. */
  private final AtomicBoolean hasFirst = new AtomicBoolean();

  private final AtomicInteger further = new AtomicInteger();
  private final AtomicInteger serving = new AtomicInteger();
  private final Set<Opening> openings = ConcurrentHashMap.newKeySet();
  private volatile String latestProblem = "";
  private volatile long nextGrowthNanos = System.nanoTime();

  Lanes(Batches batches, Threads threads) {
    this.batches = batches;
    this.threads = threads;
    terms = batches.terms();
    queue = batches.queue();
  }

  /** Call it after a call has joined the queue. */
  void ensureOne() {
    if (!hasFirst.get() && !queue.hasSeats()) {
      startFirst();
    }
  }

  /** Call it now and then while {@link #count} is not zero, or calls wait. */
  void check(long nowNanos) {
    if (queue.longestWaitNanos() > LONG_WAIT_NANOS) {
      ensureOne();
      // Calls that wait for a worker to load the function are no reason to start another.
      if (serving.get() == count() && nowNanos - nextGrowthNanos > 0) {
        grow();
      }
    }
    for (Opening opening : openings) {
      // The manager waits for a removed dispatcher to return, while another could serve.
      if (nowNanos - opening.startNanos > SLOW_OPENING_NANOS
          && !terms.route().choose().equals(opening.worker)) {
        opening.interrupt();
      }
    }
  }

  /** Empty, or on a line of its own, why the latest session could not be opened. */
  String latestProblem() {
    return latestProblem;
  }

  int count() {
    return further.get() + (hasFirst.get() ? 1 : 0);
  }

  /** Stops the lanes that wait for a worker. */
  void stopOpening() {
    openings.forEach(Opening::interrupt);
  }

  private void grow() {
    if (!hasFirst.get()) {
      startFirst();
    } else if (further.get() < terms.workers() - 1) {
      further.incrementAndGet();
      start(further::decrementAndGet);
    }
  }

  private void startFirst() {
    if (hasFirst.compareAndSet(false, true)) {
      start(() -> hasFirst.set(false));
    }
  }

  private void start(Runnable onEnd) {
    try {
      threads.start("lane", () -> run(onEnd));
    } catch (OutOfMemoryError noThread) {
      // A later check tries again.
      onEnd.run();
    }
  }

  private void run(Runnable onEnd) {
    try {
      for (var next = open(); next.isPresent(); next = open()) {
        serve(next.get());
      }
    } finally {
      onEnd.run();
    }
    // A call that came just now may have counted on this lane.
    if (queue.longestWaitNanos() >= 0) {
      ensureOne();
    }
  }

  private void serve(Conversation conversation) {
    serving.incrementAndGet();
    try (conversation) {
      Seat seat = queue.seat(conversation);
      for (List<Call> batch = queue.take(seat); !batch.isEmpty(); batch = queue.take(seat)) {
        batches.run(seat, batch);
      }
      // The seat has left the queue, so its fields no longer change.
      if (!seat.isAbandoned) {
        conversation.finish();
      }
    } finally {
      serving.decrementAndGet();
    }
  }

  /** Empty if the lane is to end. No call has been sent yet, so trying again is safe. */
  private Optional<Conversation> open() {
    for (int attempt = 1; queue.longestWaitNanos() >= 0; attempt++) {
      try (Opening opening = new Opening(terms.route().choose())) {
        Conversation conversation = new Conversation(terms, opening.worker);
        latestProblem = "";
        return Optional.of(conversation);
      } catch (RuntimeException | Error thrown) {
        UdfException failure = Failures.of(thrown);
        boolean mayPass =
            failure.isRetryable()
                || failure.kind() == Kind.CANCELLED
                || failure.kind() == Kind.NO_DISPATCHER;
        latestProblem = "\n" + failure.summary();
        if (failure.kind() == Kind.TIMEOUT && !queue.hasSeats()) {
          // The calls have a deadline of their own, which may be later than the pool's.
          LockSupport.parkNanos(SLOW_OPENING_NANOS);
        } else if (!mayPass || attempt >= OPENING_ATTEMPTS) {
          giveUp(failure);
          break;
        }
      }
    }
    return Optional.empty();
  }

  /** The calls go on waiting while there is another lane. */
  private void giveUp(UdfException failure) {
    nextGrowthNanos = System.nanoTime() + PAUSE_AFTER_FAILURE_NANOS;
    if (count() == 1) {
      batches.deliveries().end(queue.drain(), index -> Answer.failed(failure.toBuilder().build()));
    }
  }

  /** A lane's wait for a session, which is the only time at which it may be interrupted. */
  private final class Opening implements AutoCloseable {
    final WorkerSpecification worker;
    final long startNanos = System.nanoTime();
    private @Nullable Thread thread = Thread.currentThread();

    Opening(WorkerSpecification worker) {
      this.worker = worker;
      openings.add(this);
    }

    synchronized void interrupt() {
      if (thread != null) {
        thread.interrupt();
      }
    }

    @Override
    public synchronized void close() {
      thread = null;
      openings.remove(this);
      Thread.interrupted();
    }
  }
}
