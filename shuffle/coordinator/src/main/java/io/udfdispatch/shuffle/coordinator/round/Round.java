package io.udfdispatch.shuffle.coordinator.round;

import static java.util.Objects.requireNonNull;

import io.udfdispatch.shuffle.MergeException;
import io.udfdispatch.shuffle.MergeReport;
import io.udfdispatch.shuffle.MergeRound;
import io.udfdispatch.shuffle.MergeStatus;
import io.udfdispatch.shuffle.Merger;
import io.udfdispatch.support.SerialQueue;
import io.udfdispatch.support.Timer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Waits for pushes, asks every service, and then passes on late answers. */
public final class Round implements MergeRound {
  private static final Logger LOG = LoggerFactory.getLogger(Round.class);

  private enum State {
    WAITING,
    ASKING,
    OVERDUE,
    ENDED
  }

  private final Plan plan;
  private final Timer timer;
  private final Executor executor;
  private final @Nullable BiConsumer<Merger, MergeReport> lateAnswers;
  private final Consumer<Round> whenEnded;
  private final CompletableFuture<MergeReport> report = new CompletableFuture<>();

  /** The caller's code, which is queued under the lock and run without it. */
  private final SerialQueue deliveries = new SerialQueue();

  private volatile boolean cancelled;

  // Guarded by this.
  private final RoaringBitmap finished = new RoaringBitmap();
  private final RoaringBitmap pushed = new RoaringBitmap();
  private final Map<Merger, ServiceCall> pending = new HashMap<>();
  private final Map<Merger, List<MergeStatus>> answers = new HashMap<>();
  private final Map<Merger, MergeException> failures = new HashMap<>();
  private State state = State.WAITING;
  private Timer.Timeout timeout = Timer.Timeout.NONE;

  /**
   * Makes a round that waits until it is told of maps and pushes, or to finalize.
   *
   * @param whenEnded is called once, under the round's lock
   */
  @SuppressWarnings("FutureReturnValueIgnored") // Cancelling throws nothing.
  public Round(
      Plan plan,
      Timer timer,
      Executor executor,
      @Nullable BiConsumer<Merger, MergeReport> lateAnswers,
      Consumer<Round> whenEnded) {
    this.plan = plan;
    this.timer = timer;
    this.executor = executor;
    this.lateAnswers = lateAnswers;
    this.whenEnded = whenEnded;
    report.whenComplete(
        (done, failure) -> {
          if (failure != null) {
            cancel();
          }
        });
  }

  @Override
  public synchronized void mapFinished(int mapIndex) {
    Objects.checkIndex(mapIndex, plan.maps());
    if (state == State.WAITING
        && finished.checkedAdd(mapIndex)
        && finished.getCardinality() == plan.maps()) {
      timeout = timer.schedule(plan.options().pushWait(), this::finalizeNow);
    }
  }

  @Override
  public void pushFinished(int mergeId, int mapIndex) {
    if (mergeId == plan.merge().mergeId()
        && sharePushedWith(mapIndex) >= plan.options().pushedRatio()) {
      finalizeNow();
    }
  }

  private synchronized double sharePushedWith(int mapIndex) {
    pushed.add(Objects.checkIndex(mapIndex, plan.maps()));
    return (double) pushed.getCardinality() / plan.maps();
  }

  @Override
  public void finalizeNow() {
    List<ServiceCall> calls;
    synchronized (this) {
      if (state != State.WAITING) {
        return;
      }
      enter(State.ASKING);
      ServiceCall.Listener outcomes = new Outcomes();
      plan.mergers()
          .forEach(
              merger ->
                  pending.put(merger, new ServiceCall(merger, plan, timer, executor, outcomes)));
      calls = List.copyOf(pending.values());
      endIfSettled();
    }
    calls.forEach(ServiceCall::ask);
    deliver();
  }

  private void passDeadline() {
    synchronized (this) {
      if (state != State.ASKING) {
        return;
      }
      pending.forEach((merger, call) -> failures.put(merger, call.overdue()));
      queue(report::complete);
      enter(lateAnswers == null ? State.ENDED : State.OVERDUE);
    }
    deliver();
  }

  private void endIfSettled() {
    if (pending.isEmpty()) {
      if (state == State.ASKING) {
        queue(report::complete);
      }
      enter(State.ENDED);
    }
  }

  private synchronized void enter(State next) {
    if (state == State.ENDED) {
      return;
    }
    state = next;
    timeout.cancel();
    if (next == State.ASKING) {
      timeout = timer.schedule(plan.options().answerTime(), this::passDeadline);
    } else if (next == State.OVERDUE) {
      timeout = timer.schedule(plan.options().lateTime(), () -> enter(State.ENDED));
    } else {
      pending.values().forEach(ServiceCall::abandon);
      pending.clear();
      whenEnded.accept(this);
    }
  }

  private void queue(Consumer<MergeReport> recipient) {
    Report now = new Report(plan, answers, failures);
    deliveries.add(
        () -> {
          try {
            if (!cancelled) {
              recipient.accept(now);
            }
          } catch (RuntimeException e) {
            LOG.warn("A listener for the late answers of {} has failed.", plan.merge(), e);
          }
        });
  }

  /** Not on the timer's thread, where a caller who blocks would hold up every deadline. */
  private void deliver() {
    try {
      executor.execute(deliveries::drain);
    } catch (RejectedExecutionException e) {
      deliveries.drain();
    }
  }

  @Override
  public CompletableFuture<MergeReport> report() {
    return report;
  }

  @Override
  public void cancel() {
    cancelled = true;
    enter(State.ENDED);
    report.cancel(false);
  }

  /** Ends the round, and fails the report unless it is complete. */
  public void abort(String reason) {
    enter(State.ENDED);
    deliveries.add(
        () ->
            report.completeExceptionally(
                new MergeException(MergeException.Kind.UNAVAILABLE, reason)));
    deliver();
  }

  private final class Outcomes implements ServiceCall.Listener {
    @Override
    public void answered(Merger merger, List<MergeStatus> statuses) {
      settle(
          merger,
          () -> {
            answers.put(merger, statuses);
            failures.remove(merger);
            if (state == State.OVERDUE) {
              queue(amended -> requireNonNull(lateAnswers).accept(merger, amended));
            }
          });
    }

    @Override
    public void failed(Merger merger, MergeException failure) {
      settle(merger, () -> failures.put(merger, failure));
    }

    private void settle(Merger merger, Runnable recording) {
      synchronized (Round.this) {
        if (pending.remove(merger) == null) {
          return;
        }
        recording.run();
        endIfSettled();
      }
      deliver();
    }
  }
}
