package io.udfdispatch.manager.session;

import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.manager.session.SessionMachine.Phase;
import io.udfdispatch.support.BriefWait;
import io.udfdispatch.support.Timer;
import io.udfdispatch.support.Timer.Timeout;
import io.udfdispatch.support.Words;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * A session's lock, and all that depends on time: the caller's waits, its interrupts, and the two
 * time-outs. Every change to the state machine goes through {@link #update}.
 */
final class SessionMonitor {
  private static final Duration STACK_LEAD = Duration.ofMillis(500);

  private final ReentrantLock lock = new ReentrantLock();
  private final Condition changed = lock.newCondition();
  private final SessionMachine machine;
  private final StreamCalls calls;
  private final String function;
  private final SessionLimits limits;
  private final Timer timer;
  private final BriefWait briefly = new BriefWait();

  private Timeout cancelTimeout = Timeout.NONE;
  private volatile long updates;

  /** Counts the start and the end of each wait of the caller, so it is odd during one. */
  private final AtomicLong waits = new AtomicLong();

  SessionMonitor(
      SessionMachine machine,
      StreamCalls calls,
      String function,
      SessionLimits limits,
      Timer timer) {
    this.machine = machine;
    this.calls = calls;
    this.function = function;
    this.limits = limits;
    this.timer = timer;
  }

  void update(Runnable change) {
    update(
        () -> {
          change.run();
          return true;
        });
  }

  /** Makes a change under the lock, wakes whoever waits, then makes the calls that it queued. */
  <T> T update(Supplier<T> change) {
    lock.lock();
    try {
      Phase before = machine.phase();
      T result = change.get();
      if (machine.phase() != before) {
        timeCancel();
      }
      announce();
      return result;
    } finally {
      lock.unlock();
      calls.drain();
    }
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // Only the holder of the lock writes it.
  private void announce() {
    updates++;
    changed.signalAll();
  }

  <T> T read(Supplier<T> query) {
    lock.lock();
    try {
      return query.get();
    } finally {
      lock.unlock();
    }
  }

  /**
   * Waits for a condition, or for the session to end. An interrupt cancels the session, which ends
   * it within the cancel time-out, and stays set.
   */
  void await(BooleanSupplier condition) {
    waits.incrementAndGet();
    try {
      awaitUntil(() -> machine.phase() == Phase.ENDED || condition.getAsBoolean());
    } finally {
      waits.incrementAndGet();
    }
  }

  long waitCount() {
    return waits.get();
  }

  boolean hasNoWaitSince(long count) {
    return count % 2 == 0 && waits.get() == count;
  }

  private void awaitUntil(BooleanSupplier isOver) {
    briefly.until(new SpinCheck(isOver));
    boolean interrupted = false;
    while (true) {
      if (!interrupted && Thread.currentThread().isInterrupted()) {
        interrupted = true;
        String summary = "The session of " + function + " was cancelled by an interrupt.";
        update(() -> machine.abort(UdfException.of(Kind.CANCELLED, summary)));
      }
      lock.lock();
      try {
        if (isOver.getAsBoolean()) {
          return;
        }
        awaitChange(interrupted);
      } finally {
        lock.unlock();
      }
    }
  }

  // The progress time-out runs only in here, so time spent in the caller never counts.
  @SuppressWarnings("WaitNotInLoop")
  private void awaitChange(boolean alreadyInterrupted) {
    Timeout stall = timeProgress();
    try {
      if (alreadyInterrupted) {
        changed.awaitUninterruptibly();
      } else {
        changed.await();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      stall.cancel();
    }
  }

  private Timeout timeProgress() {
    // Starting a worker and cancelling have limits of their own.
    if (limits.progressTimeout().isEmpty()
        || machine.phase() == Phase.CONNECTING
        || machine.phase() == Phase.CANCELLING) {
      return Timeout.NONE;
    }
    Duration asked = limits.progressTimeout().get();
    // Loading gets longer: a limit that suits one batch would not let a compiler or an import
    // finish.
    Duration limit =
        machine.isInitialized()
            ? asked
            : Collections.max(List.of(asked, limits.shortestLoadTimeout()));
    // A cancel may end the function at once, so its stack is asked for shortly before.
    Duration lead = Collections.min(List.of(STACK_LEAD, limit.dividedBy(4)));
    Timeout warning = ifStalled(limit.minus(lead), calls::printStack);
    Timeout end = ifStalled(limit, () -> machine.abort(stalled(limit)));
    return () -> {
      warning.cancel();
      end.cancel();
    };
  }

  /** Acts after a delay if nothing has happened. Wakes the caller only if the phase changes. */
  private Timeout ifStalled(Duration delay, Runnable action) {
    long updatesAtStart = updates;
    return timer.schedule(
        delay,
        () -> {
          lock.lock();
          try {
            if (updates == updatesAtStart) {
              Phase before = machine.phase();
              action.run();
              if (machine.phase() != before) {
                timeCancel();
                announce();
              }
            }
          } finally {
            lock.unlock();
            calls.drain();
          }
        });
  }

  private UdfException stalled(Duration limit) {
    String symptom =
        machine.isInitialized()
            ? "it took no input and gave no output for"
            : "it had not loaded after";
    return UdfException.of(
        Kind.TIMEOUT,
        "%s timed out: %s %s. If it is only slow, raise the time-out."
            .formatted(function, symptom, Words.duration(limit)));
  }

  private void timeCancel() {
    cancelTimeout.cancel();
    if (machine.phase() == Phase.CANCELLING) {
      cancelTimeout =
          timer.schedule(limits.cancelTimeout(), () -> update(() -> machine.fail(unanswered())));
    }
  }

  private UdfException unanswered() {
    return UdfException.of(
        Kind.TIMEOUT,
        "The worker running %s did not answer the cancel within %s, so it will be killed."
            .formatted(function, Words.duration(limits.cancelTimeout())));
  }

  /**
   * Checks a condition while the caller spins. It takes the lock only after an update, so that it
   * does not slow down the next one.
   */
  private final class SpinCheck implements BooleanSupplier {
    private final BooleanSupplier condition;
    private long seen = -1;

    SpinCheck(BooleanSupplier condition) {
      this.condition = condition;
    }

    @Override
    public boolean getAsBoolean() {
      if (seen == updates || !lock.tryLock()) {
        return false;
      }
      try {
        seen = updates;
        return condition.getAsBoolean();
      } finally {
        lock.unlock();
      }
    }
  }
}
