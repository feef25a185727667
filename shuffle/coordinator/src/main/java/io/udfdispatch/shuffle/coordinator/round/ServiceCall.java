package io.udfdispatch.shuffle.coordinator.round;

import io.udfdispatch.shuffle.MergeException;
import io.udfdispatch.shuffle.MergeException.Kind;
import io.udfdispatch.shuffle.MergeStatus;
import io.udfdispatch.shuffle.Merger;
import io.udfdispatch.shuffle.coordinator.wire.RpcRefusal;
import io.udfdispatch.support.Timer;
import io.udfdispatch.support.Words;
import java.io.IOException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;

/**
 * Asks one service until it has answered or refused, or the attempts are used up. Thread-safe.
 *
 * <p>An unanswered attempt stays open while the next is made. Spark's service answers only one of
 * them, and it may be either.
 */
final class ServiceCall {
  private static final Duration FIRST_BACKOFF = Duration.ofMillis(100);

  /** Exactly one method is called, once, unless the call is abandoned first. */
  interface Listener {
    void answered(Merger merger, List<MergeStatus> statuses);

    void failed(Merger merger, MergeException failure);
  }

  private final Merger merger;
  private final Plan plan;
  private final Timer timer;
  private final Executor executor;
  private final Listener listener;

  // Guarded by this.
  private final Set<Attempt> open = new HashSet<>();
  private Timer.Timeout next = Timer.Timeout.NONE;
  private int started;
  private int sent;
  private int refusedAsStale;
  private Optional<MergeException> rejection = Optional.empty();
  private String lastConnectionError = "";
  private boolean ended;

  ServiceCall(Merger merger, Plan plan, Timer timer, Executor executor, Listener listener) {
    this.merger = merger;
    this.plan = plan;
    this.timer = timer;
    this.executor = executor;
    this.listener = listener;
  }

  /** Starts an attempt, unless there are to be no more. */
  void ask() {
    Attempt attempt;
    synchronized (this) {
      if (!mayAskAgain()) {
        return;
      }
      attempt = new Attempt();
      open.add(attempt);
      started++;
      askAfter(plan.options().retryAfter());
    }
    try {
      executor.execute(() -> run(attempt));
    } catch (RejectedExecutionException e) {
      rejected(attempt, new MergeException(Kind.UNAVAILABLE, String.valueOf(e.getMessage())))
          .ifPresent(this::fail);
    }
  }

  private void run(Attempt attempt) {
    try {
      List<MergeStatus> statuses = attempt.ask(merger, plan, this::countSent);
      if (abandon()) {
        listener.answered(merger, statuses);
      }
    } catch (IOException e) {
      connectionFailed(attempt, e).ifPresent(this::fail);
    } catch (RpcRefusal e) {
      refused(attempt, e).ifPresent(this::fail);
    } catch (MergeException e) {
      rejected(attempt, e).ifPresent(this::fail);
    }
  }

  private synchronized void countSent() {
    sent++;
  }

  private synchronized Optional<MergeException> connectionFailed(
      Attempt attempt, IOException failure) {
    lastConnectionError = attempt.describe(failure);
    askAfter(FIRST_BACKOFF.multipliedBy(1L << (started - 1)));
    return failureWithout(attempt);
  }

  private synchronized Optional<MergeException> refused(Attempt attempt, RpcRefusal refusal) {
    if (refusal.isStale()) {
      refusedAsStale++;
      return failureWithout(attempt);
    }
    return rejected(
        attempt,
        refusal.asksForSecret()
            ? new MergeException(
                Kind.AUTHENTICATION,
                "The service requires Spark's authentication. Give the secret.")
            : new MergeException(Kind.REFUSED, "The service refused: " + refusal.getMessage()));
  }

  /** No further attempt is made, but an earlier one may yet bring the only answer. */
  private synchronized Optional<MergeException> rejected(Attempt attempt, MergeException reason) {
    attempt.close();
    rejection = Optional.of(reason);
    return failureWithout(attempt);
  }

  /** Removes an attempt that has failed. Empty if another one may still succeed. */
  private Optional<MergeException> failureWithout(Attempt over) {
    open.remove(over);
    if (!open.isEmpty() || mayAskAgain()) {
      return Optional.empty();
    }
    String reason = lastConnectionError + " (" + Words.count(started, "attempt") + ").";
    return refusal().or(() -> Optional.of(new MergeException(Kind.UNREACHABLE, reason)));
  }

  private Optional<MergeException> refusal() {
    return refusedAsStale > 0 ? Optional.of(stale()) : rejection;
  }

  private MergeException stale() {
    return sent > refusedAsStale
        ? new MergeException(
            Kind.LOST_ANSWER,
            "The answer to one attempt did not arrive, and the service refused another as stale. Spark's service gives its statuses only once.")
        : new MergeException(
            Kind.REFUSED,
            "The service refused the request as stale: it has finalized this merge before, or has a later one.");
  }

  /** What to report if the deadline is now. */
  synchronized MergeException overdue() {
    Optional<MergeException> refusal = refusal();
    if (refusal.isPresent()) {
      return refusal.get();
    }
    return new MergeException(
        Kind.TIMED_OUT,
        "No answer in %s (%s).%s"
            .formatted(
                Words.duration(plan.options().answerTime()),
                Words.count(started, "attempt"),
                lastConnectionError.isEmpty() ? "" : " " + lastConnectionError + "."));
  }

  private boolean mayAskAgain() {
    return !ended && refusal().isEmpty() && started < plan.options().attempts();
  }

  private void askAfter(Duration delay) {
    next.cancel();
    next = mayAskAgain() ? timer.schedule(delay, this::ask) : Timer.Timeout.NONE;
  }

  private void fail(MergeException failure) {
    if (abandon()) {
      listener.failed(merger, failure);
    }
  }

  /** Closes every connection, and returns whether this was what ended the call. */
  synchronized boolean abandon() {
    boolean first = !ended;
    ended = true;
    next.cancel();
    open.forEach(Attempt::close);
    open.clear();
    return first;
  }
}
