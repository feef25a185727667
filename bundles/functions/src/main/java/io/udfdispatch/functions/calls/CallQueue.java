package io.udfdispatch.functions.calls;

import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.support.Words;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Matches waiting calls with free seats. Thread-safe: one lock guards it all, and nothing that
 * blocks or is the user's runs under it. A virtual thread that waits for the lock is not pinned.
 */
final class CallQueue {
  static final int MOST_CALLS = 65_536;
  static final long MOST_BYTES = 256 << 20;

  private static final long QUICK_NANOS = Duration.ofMillis(1).toNanos();

  private final ReentrantLock lock = new ReentrantLock();
  private final Deque<Call> waiting = new ArrayDeque<>();
  private final List<Seat> seats = new ArrayList<>();

  /** Calls that were left out of a batch, and wait only for their end. */
  private final List<Call> passedOver = new ArrayList<>();

  private final String function;
  private final BatchLimit limit;
  private final long timeoutNanos;
  private long latestBatchNanos;
  private long waitingBytes;
  private boolean wasFull;
  private boolean isClosed;

  CallQueue(Terms terms) {
    function = terms.function().name();
    timeoutNanos = terms.timeout().toNanos();
    limit = new BatchLimit(terms.batching(), terms.timeout());
  }

  /**
   * Takes a call. A lone caller that would only wait may get a seat instead, on which it runs the
   * call itself. That saves waking a thread in each direction.
   *
   * @param undelivered calls that have ended but still take memory
   * @throws UdfException if the handle is closed or full
   */
  @Nullable Seat add(Call call, boolean mayRunItself, int undelivered) {
    lock.lock();
    try {
      requireRoom(call, undelivered);
      Seat free = freeSeat(call.startNanos);
      if (mayRunItself && free != null && free.suitsLoneCaller && waiting.isEmpty()) {
        start(free, List.of(call), call.startNanos);
        return free;
      }
      waiting.add(call);
      waitingBytes += call.input.bytes();
      if (free != null) {
        free.changed.signal();
      }
      return null;
    } finally {
      lock.unlock();
    }
  }

  private void requireRoom(Call call, int undelivered) {
    if (isClosed) {
      throw UdfException.builder(Kind.UNAVAILABLE, "The handle of " + function + " is closed.")
          .retryable(false)
          .build();
    }
    int calls = waiting.size() + passedOver.size() + undelivered;
    if (calls >= MOST_CALLS
        || (!waiting.isEmpty() && waitingBytes + call.input.bytes() > MOST_BYTES)) {
      wasFull = true;
      throw UdfException.builder(
              Kind.LIMIT,
              "The call of %s is refused, since %s with %s wait already. A handle holds %s or %s. Slow down, use callAll, or allow more workers."
                  .formatted(
                      function,
                      Words.count(calls, "call"),
                      Words.bytes(waitingBytes),
                      Words.count(MOST_CALLS, "call"),
                      Words.bytes(MOST_BYTES)))
          .retryable(true)
          .build();
    }
  }

  /** The oldest, so that light load stays on one worker and the others can go. */
  private @Nullable Seat freeSeat(long nowNanos) {
    for (Seat seat : seats) {
      if (seat.running.isEmpty() && seat.nanosLeft(nowNanos) > 0) {
        return seat;
      }
    }
    return null;
  }

  /** Puts calls back at the front, in their order. */
  void putBack(List<Call> calls) {
    locked(
        () -> {
          for (int index = calls.size() - 1; index >= 0; index--) {
            waiting.addFirst(calls.get(index));
            waitingBytes += calls.get(index).input.bytes();
          }
          wakeFreeSeat();
        });
  }

  Seat seat(Conversation conversation) {
    Seat seat = new Seat(conversation, lock.newCondition());
    locked(() -> seats.add(seat));
    return seat;
  }

  /** For the seat's lane: waits for a batch. Empty once the seat is to end, and it is then gone. */
  List<Call> take(Seat seat) {
    lock.lock();
    try {
      while (!seat.isAbandoned) {
        long now = System.nanoTime();
        boolean isLent = !seat.running.isEmpty();
        if (!isLent && (seat.nanosLeft(now) <= 0 || (isClosed && waiting.isEmpty()))) {
          break;
        }
        if (!isLent && !waiting.isEmpty()) {
          start(seat, nextBatch(now), now);
          if (!seat.running.isEmpty()) {
            wakeFreeSeat();
            return seat.running;
          }
        } else {
          await(seat, isLent ? Long.MAX_VALUE : seat.nanosLeft(now));
        }
      }
      seats.remove(seat);
      wakeFreeSeat();
      return List.of();
    } finally {
      lock.unlock();
    }
  }

  /** The wait for a borrower ends with its call, which has a deadline. */
  @SuppressWarnings("WaitNotInLoop") // The loop is in take.
  private static void await(Seat seat, long nanos) {
    try {
      seat.isAwaitingBorrower = nanos == Long.MAX_VALUE;
      var unused = seat.changed.awaitNanos(nanos);
    } catch (InterruptedException meantForOpening) {
      // Only a lane that opens a session is interrupted, and this one had just got it.
    }
    seat.isAwaitingBorrower = false;
  }

  private List<Call> nextBatch(long nowNanos) {
    List<Call> batch = new ArrayList<>(Math.min(waiting.size(), limit.calls()));
    long bytes = 0;
    for (Call call; (call = waiting.peek()) != null; ) {
      bytes += call.input.bytes();
      if (!batch.isEmpty()
          && (batch.size() >= limit.calls()
              || bytes > BatchLimit.MOST_BYTES
              || call.isRepeat
              || batch.get(0).isRepeat)) {
        break;
      }
      waitingBytes -= waiting.remove().input.bytes();
      if (call.isGivenUp() || (!waiting.isEmpty() && isHopeless(call, nowNanos))) {
        passedOver.add(call);
      } else if (!call.hasEnded()) {
        batch.add(call);
      }
    }
    return batch;
  }

  /**
   * Under overload the oldest call is always about to expire. If it ran all the same, no call would
   * ever be answered.
   */
  private boolean isHopeless(Call call, long nowNanos) {
    long left = timeoutNanos - (nowNanos - call.startNanos);
    return left < Math.min(2 * latestBatchNanos + QUICK_NANOS, timeoutNanos / 2);
  }

  private static void start(Seat seat, List<Call> batch, long nowNanos) {
    seat.running = batch;
    seat.batchSize = batch.size();
    seat.batchStartNanos = nowNanos;
    batch.forEach(call -> call.mayHaveRun = true);
  }

  /** When only these calls of the seat's batch still run. */
  void narrow(Seat seat, List<Call> running) {
    locked(
        () -> {
          seat.running = running;
        });
  }

  /** After each batch, by whoever ran it. Its last message has answered so many calls. */
  void release(Seat seat, int answered) {
    long now = System.nanoTime();
    locked(
        () -> {
          long took = now - seat.batchStartNanos;
          if (answered > 0 || seat.isAbandoned) {
            limit.learn(seat.batchSize, took);
          }
          if (answered > 0) {
            latestBatchNanos = took;
          }
          seat.suitsLoneCaller = seat.batchSize == 1 && took < QUICK_NANOS;
          seat.running = List.of();
          if (seat.isAwaitingBorrower
              || !waiting.isEmpty()
              || isClosed
              || seat.nanosLeft(now) <= 0) {
            seat.changed.signal();
          }
        });
  }

  private void wakeFreeSeat() {
    Seat free = waiting.isEmpty() ? null : freeSeat(System.nanoTime());
    if (free != null) {
      free.changed.signal();
    }
  }

  /**
   * The calls that are overdue or given up, for the caller to end. Those that wait leave the queue.
   * All calls have one time-out, so the overdue ones are at its front.
   */
  List<Call> unwanted(Predicate<Call> isOverdue) {
    Predicate<Call> isUnwanted = isOverdue.or(Call::isGivenUp).or(Call::hasEnded);
    List<Call> calls = new ArrayList<>();
    locked(
        () -> {
          while (!waiting.isEmpty() && isUnwanted.test(waiting.element())) {
            calls.add(waiting.remove());
          }
          if (wasFull) {
            wasFull = false;
            waiting.removeIf(call -> isUnwanted.test(call) && calls.add(call));
          }
          calls.forEach(call -> waitingBytes -= call.input.bytes());
          passedOver.removeIf(call -> isUnwanted.test(call) && calls.add(call));
          seats.forEach(seat -> seat.running.stream().filter(isUnwanted).forEach(calls::add));
        });
    return calls;
  }

  /** Marks the seats whose calls have all ended without an answer, for the caller to cancel. */
  List<Seat> abandon() {
    List<Seat> abandoned = new ArrayList<>();
    locked(
        () -> {
          for (Seat seat : seats) {
            if (!seat.isAbandoned
                && !seat.running.isEmpty()
                && seat.running.stream().allMatch(Call::hasEnded)) {
              seat.isAbandoned = true;
              seat.changed.signal();
              abandoned.add(seat);
            }
          }
        });
    return abandoned;
  }

  /** Takes out all waiting calls. */
  List<Call> drain() {
    List<Call> calls = new ArrayList<>();
    locked(
        () -> {
          calls.addAll(waiting);
          waiting.clear();
          waitingBytes = 0;
        });
    return calls;
  }

  /** How long the oldest waiting call has waited, or -1 if none does. */
  long longestWaitNanos() {
    return read(() -> waiting.isEmpty() ? -1 : System.nanoTime() - waiting.element().startNanos);
  }

  boolean hasSeats() {
    return read(() -> seats.stream().anyMatch(seat -> !seat.isAbandoned));
  }

  /** Whether no call waits or runs. */
  boolean isIdle() {
    return read(
        () ->
            waiting.isEmpty()
                && passedOver.isEmpty()
                && seats.stream().allMatch(seat -> seat.running.isEmpty()));
  }

  /** Refuses further calls. */
  void close() {
    locked(
        () -> {
          isClosed = true;
          seats.forEach(seat -> seat.changed.signal());
        });
  }

  private <T> T read(Supplier<T> query) {
    lock.lock();
    try {
      return query.get();
    } finally {
      lock.unlock();
    }
  }

  private void locked(Runnable action) {
    lock.lock();
    try {
      action.run();
    } finally {
      lock.unlock();
    }
  }
}
