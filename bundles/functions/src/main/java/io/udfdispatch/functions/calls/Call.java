package io.udfdispatch.functions.calls;

import static java.util.Objects.requireNonNull;

import io.udfdispatch.api.ActivityListener;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.functions.calls.Codec.Answer;
import io.udfdispatch.functions.calls.Codec.Packed;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** One call. Its answer, its deadline and its caller race to end it, and the first one wins. */
final class Call implements ActivityListener.CallEnd {
  final CompletableFuture<@Nullable Object> future = new CompletableFuture<>();
  final Packed input;
  final long startNanos = System.nanoTime();

  /** Null unless the user holds the future, and so may have put callbacks on it. */
  final @Nullable CallbackThreads callbacks;

  /** Whether a worker may have seen it. */
  volatile boolean mayHaveRun;

  /** Whether it is to run again, after a failure that may have been a neighbour's. */
  volatile boolean isRepeat;

  private final Terms terms;
  private final AtomicReference<@Nullable Answer> answer = new AtomicReference<>();
  private volatile long endNanos;

  Call(Terms terms, Packed input, @Nullable CallbackThreads callbacks) {
    this.terms = terms;
    this.input = input;
    this.callbacks = callbacks;
  }

  /** Returns false if it has ended before. Otherwise the caller must {@link #deliver} it. */
  boolean end(Answer given, long nowNanos) {
    if (!answer.compareAndSet(null, given)) {
      terms.codec().discard(given.result());
      return false;
    }
    endNanos = nowNanos;
    terms.route().manager().reportCall(this);
    return true;
  }

  boolean hasEnded() {
    return answer.get() != null;
  }

  /** Whether it is still open, though its caller has cancelled or completed the future. */
  boolean isGivenUp() {
    return future.isDone() && !hasEnded();
  }

  long endNanos() {
    return endNanos;
  }

  /** Runs the user's callbacks, if it has any. */
  void deliver() {
    Answer given = requireNonNull(answer.get());
    if (given.failure() != null) {
      future.completeExceptionally(given.failure());
    } else if (!future.complete(given.result())) {
      terms.codec().discard(given.result());
    }
  }

  Answer cancellation(String why) {
    return Answer.failed(
        UdfException.of(Kind.CANCELLED, "The call of " + function() + " " + why + "."));
  }

  @Override
  public String function() {
    return terms.function().name();
  }

  @Override
  public WorkerScope scope() {
    return terms.route().scope();
  }

  @Override
  public Duration duration() {
    return Duration.ofNanos(endNanos - startNanos);
  }

  @Override
  public Optional<UdfException> failure() {
    return Optional.ofNullable(answer.get()).map(Answer::failure);
  }
}
