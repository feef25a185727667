package io.udfdispatch.functions.calls;

import io.udfdispatch.functions.calls.Codec.Answer;
import io.udfdispatch.support.Threads;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Ends calls, and gets their answers to their callers. Thread-safe. */
final class Deliveries {
  /**
   * A call that a callback makes is delivered by other threads than that callback's. Otherwise all
   * threads could wait for futures that only they can complete.
   */
  private static final int DEPTHS = 4;

  private final Threads threads = new Threads("functions");
  private final List<CallbackThreads> byDepth =
      IntStream.range(0, DEPTHS).mapToObj(depth -> new CallbackThreads(depth, threads)).toList();

  /** The threads that are to complete the future of a call that this thread makes. */
  CallbackThreads forCaller() {
    return byDepth.get(Math.min(CallbackThreads.depthOfCaller(), DEPTHS - 1));
  }

  void end(Call call, Answer answer) {
    end(List.of(call), index -> answer);
  }

  /** Leaves out a call whose answer says that it has not ended. */
  void end(List<Call> calls, IntFunction<Answer> answers) {
    long now = System.nanoTime();
    for (int index = 0; index < calls.size(); index++) {
      Call call = calls.get(index);
      Answer answer = answers.apply(index);
      if (answer.state() != Answer.State.ENDED || !call.end(answer, now)) {
        continue;
      }
      if (call.callbacks == null) {
        call.deliver();
      } else {
        call.callbacks.add(call);
      }
    }
    byDepth.forEach(each -> each.wake(now));
  }

  /** The calls that have ended, and whose futures are not complete yet. */
  int backlog() {
    int backlog = 0;
    for (CallbackThreads each : byDepth) {
      backlog += each.backlog();
    }
    return backlog;
  }

  /** Call it now and then while there is a backlog. */
  void check(long nowNanos) {
    byDepth.forEach(each -> each.check(nowNanos));
  }

  /** Once no call is open. A callback may close its own handle, and cannot wait for itself. */
  void close() {
    byDepth.forEach(CallbackThreads::close);
    if (CallbackThreads.depthOfCaller() == 0) {
      threads.awaitEnd();
    }
  }
}
