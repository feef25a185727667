package io.udfdispatch.functions.calls;

import io.udfdispatch.api.UdfException;
import io.udfdispatch.functions.FunctionHandle;
import io.udfdispatch.functions.calls.Codec.Answer;
import io.udfdispatch.functions.calls.Codec.Packed;
import io.udfdispatch.support.Deadline;
import io.udfdispatch.support.Threads;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/** The caller's side of a handle. While it is idle, it has neither a thread nor a session. */
public final class Handle<I extends @Nullable Object, O extends @Nullable Object>
    implements FunctionHandle<I, O> {
  private static final Packed NO_INPUT = new Packed("", 0);

  /** For each worker of a function that works on many calls at once. */
  private static final int FIRST_WINDOW = 16;

  private final Terms terms;
  private final CallQueue queue;
  private final Deliveries deliveries = new Deliveries();
  private final Batches batches;
  private final Lanes lanes;
  private final Watch watch;

  public Handle(Terms terms) {
    this.terms = terms;
    Threads threads = new Threads("functions");
    queue = new CallQueue(terms);
    batches = new Batches(terms, queue, deliveries);
    lanes = new Lanes(batches, threads);
    watch = new Watch(batches, lanes, threads);
  }

  @Override
  public O call(I input) {
    return await(start(input, Caller.WAITS), -1);
  }

  @Override
  @SuppressWarnings("unchecked") // The codec was made for O.
  public CompletableFuture<O> callAsync(I input) {
    return (CompletableFuture<O>) start(input, Caller.HOLDS_FUTURE).future;
  }

  @Override
  public List<O> callAll(Iterable<? extends I> inputs) {
    List<O> results = new ArrayList<>();
    List<Call> calls = new ArrayList<>();
    Iterator<? extends I> rest = inputs.iterator();
    int window = terms.workers() * (terms.batching() == Terms.Batching.AT_ONCE ? FIRST_WINDOW : 1);
    try {
      while (rest.hasNext()) {
        long start = System.nanoTime();
        calls.clear();
        for (long bytes = 0;
            rest.hasNext() && calls.size() < window && bytes < CallQueue.MOST_BYTES / 8; ) {
          calls.add(start(rest.next(), Caller.STARTS_MORE));
          bytes += calls.get(calls.size() - 1).input.bytes();
        }
        for (Call call : calls) {
          results.add(await(call, results.size()));
        }
        window = nextWindow(window, System.nanoTime() - start);
      }
      return Collections.unmodifiableList(results);
    } catch (RuntimeException | Error failure) {
      deliveries.end(calls, index -> calls.get(index).cancellation("was cancelled"));
      results.forEach(terms.codec()::discard);
      calls.forEach(this::discardResult);
      throw failure;
    }
  }

  /** Each call's time-out runs while it waits behind the others of its round. */
  private int nextWindow(int window, long tookNanos) {
    double share = (double) tookNanos / terms.timeout().toNanos();
    double factor = share < 1 / 16.0 ? 4 : share < 1 / 4.0 ? 2 : share < 1 / 2.0 ? 1 : 0.5;
    return (int) Math.max(1, Math.min(factor * window, 2 * BatchLimit.MOST_CALLS));
  }

  private void discardResult(Call call) {
    var unused = call.future.thenAccept(terms.codec()::discard);
  }

  private enum Caller {
    WAITS,
    STARTS_MORE,
    HOLDS_FUTURE
  }

  /** A call that is refused has ended when this returns. */
  private Call start(I input, Caller caller) {
    Call call;
    Seat borrowed;
    try {
      call =
          new Call(
              terms,
              terms.codec().pack(input),
              caller == Caller.HOLDS_FUTURE ? deliveries.forCaller() : null);
      if (caller != Caller.HOLDS_FUTURE && Thread.currentThread().isInterrupted()) {
        deliveries.end(call, call.cancellation("was interrupted"));
        return call;
      }
      borrowed = queue.add(call, caller == Caller.WAITS, deliveries.backlog());
    } catch (UdfException refusal) {
      Call refused = new Call(terms, NO_INPUT, null);
      deliveries.end(refused, Answer.failed(refusal));
      return refused;
    }
    lanes.ensureOne();
    watch.ensureRunning();
    if (borrowed != null) {
      batches.run(borrowed, List.of(call));
    }
    return call;
  }

  /** The watch ends the call at its deadline. The index is that in a list of inputs, or -1. */
  @SuppressWarnings({"unchecked", "NullAway"}) // The codec was made for O, which may be nullable.
  private O await(Call call, int index) {
    while (true) {
      try {
        return (O) call.future.get();
      } catch (InterruptedException interrupt) {
        deliveries.end(call, call.cancellation("was interrupted"));
        // If its answer has won the race, that is being delivered.
        var unused = call.future.handle((result, failure) -> result).join();
        Thread.currentThread().interrupt();
      } catch (ExecutionException failed) {
        UdfException failure = Failures.of(failed.getCause());
        // A copy, so that its stack trace is the caller's.
        throw failure.toBuilder()
            .summary(
                index < 0
                    ? failure.summary()
                    : "For the input at index " + index + ": " + failure.summary())
            .build();
      }
    }
  }

  @Override
  public void close() {
    watch.close(Deadline.after(Duration.ofNanos(Long.MAX_VALUE)));
  }

  /** What closes the handle. Unlike the handle, it stays reachable while calls are under way. */
  public Watch watch() {
    return watch;
  }
}
