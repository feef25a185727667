package io.udfdispatch.functions.calls;

import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.functions.calls.Codec.Answer;
import io.udfdispatch.support.Words;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Runs a batch on a seat, and decides what becomes of its calls. Thread-safe. */
record Batches(Terms terms, CallQueue queue, Deliveries deliveries) {
  /** The seat is free before the last calls end, so a caller that comes again at once finds it. */
  void run(Seat seat, List<Call> batch) {
    List<Call> calls = batch;
    try {
      List<Answer> answers =
          seat.conversation
              .ask(calls)
              .orElseGet(() -> Collections.nCopies(batch.size(), Answer.RETURNED));
      for (List<Call> running = sortOut(seat, calls, answers);
          !running.isEmpty();
          running = sortOut(seat, calls, answers)) {
        calls = running;
        answers = seat.conversation.awaitRest(calls.size());
      }
    } catch (RuntimeException | Error failure) {
      try {
        fail(calls, Failures.of(failure));
      } finally {
        queue.release(seat, 0);
      }
    }
  }

  /** Ends the calls that are answered, and returns those that still run. */
  private List<Call> sortOut(Seat seat, List<Call> calls, List<Answer> answers) {
    List<Call> running = select(calls, answers, Answer.State.RUNNING);
    List<Call> returned = select(calls, answers, Answer.State.RETURNED);
    if (!returned.isEmpty()) {
      returned.forEach(call -> call.mayHaveRun = call.isRepeat);
      queue.putBack(returned);
    }
    if (running.isEmpty()) {
      queue.release(seat, calls.size() - returned.size());
    } else {
      queue.narrow(seat, running);
    }
    deliveries.end(calls, answers::get);
    return running;
  }

  private static List<Call> select(List<Call> calls, List<Answer> answers, Answer.State state) {
    List<Call> selected = new ArrayList<>();
    for (int index = 0; index < calls.size(); index++) {
      if (answers.get(index).state() == state) {
        selected.add(calls.get(index));
      }
    }
    return selected;
  }

  private void fail(List<Call> calls, UdfException failure) {
    boolean isShared = calls.size() > 1;
    boolean mayPass = isShared ? failure.kind() != Kind.CANCELLED : failure.isRetryable();
    if (terms.isRepeatable() && mayPass && !calls.get(0).isRepeat) {
      calls.forEach(call -> call.isRepeat = true);
      queue.putBack(calls);
      return;
    }
    String summary =
        isShared && mayPass
            ? "%s\nThis was one of %s in a batch, and the cause may be another's. Open the handle with repeatable() to have each run again alone."
                .formatted(failure.summary(), Words.count(calls.size(), "call"))
            : failure.summary();
    // A copy for each, since a caller may add to its exception.
    deliveries.end(calls, index -> Answer.failed(failure.toBuilder().summary(summary).build()));
  }
}
