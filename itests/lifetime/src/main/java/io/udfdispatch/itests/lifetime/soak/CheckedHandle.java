package io.udfdispatch.itests.lifetime.soak;

import static java.util.Objects.requireNonNull;

import io.udfdispatch.api.DispatcherManager;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.functions.FunctionHandle;
import io.udfdispatch.functions.Functions;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.stream.LongStream;

/** One handle's life: bursts of calls, each disturbed in one way, with every answer checked. */
record CheckedHandle(DispatcherManager manager, Results results, WorkerScope scope, Random random) {
  private static final int MOST_BURSTS = 10;
  private static final int MOST_CALLS = 2000;
  private static final List<Disturbance> DISTURBANCES =
      List.of(Disturbance.CANCEL, Disturbance.RELEASE, Disturbance.THROW, Disturbance.EXIT);

  record Question(long n, Disturbance disturbance) {}

  void run(String dispatcher, boolean isDisturbed) {
    try (FunctionHandle<Question, Long> handle =
        Functions.on(manager)
            .python(requireNonNull(CheckedHandle.class.getResource("soak_call.py")), "f")
            .scope(scope)
            .dispatcher(dispatcher)
            // The host is full, and dispatchers are being replaced.
            .timeout(Duration.ofMinutes(3))
            .open(Question.class, Long.class)) {
      for (int left = 1 + random.nextInt(MOST_BURSTS); left > 0; left--) {
        burst(
            handle,
            isDisturbed && random.nextBoolean()
                ? DISTURBANCES.get(random.nextInt(DISTURBANCES.size()))
                : Disturbance.NONE);
        long n = random.nextInt();
        if (handle.call(new Question(n, Disturbance.NONE)) != 2 * n) {
          results.fault(scope + ": a handle gave a wrong answer after a disturbance");
        }
      }
    }
  }

  private void burst(FunctionHandle<Question, Long> handle, Disturbance disturbance) {
    int count = 1 + random.nextInt(MOST_CALLS);
    int victim = random.nextInt(count);
    List<CompletableFuture<Long>> calls =
        LongStream.range(0, count)
            .mapToObj(
                n ->
                    handle.callAsync(new Question(n, n == victim ? disturbance : Disturbance.NONE)))
            .toList();
    if (disturbance == Disturbance.CANCEL) {
      calls.get(victim).cancel(true);
    } else if (disturbance == Disturbance.RELEASE) {
      manager.release(scope);
    }
    boolean spreads = disturbance == Disturbance.EXIT || disturbance == Disturbance.RELEASE;
    for (int n = 0; n < count; n++) {
      Optional<UdfException.Kind> failure = outcome(calls.get(n), n);
      boolean isAllowed =
          n == victim
              ? disturbance.allows(failure)
              : failure.isEmpty() || (spreads && disturbance.allows(failure));
      if (!isAllowed) {
        results.fault("%s: a call beside %s ended with %s".formatted(scope, disturbance, failure));
      }
    }
    results.callsEnded(count);
  }

  private Optional<UdfException.Kind> outcome(CompletableFuture<Long> call, long n) {
    try {
      if (call.join() != 2 * n) {
        results.fault(scope + ": a call got another's answer");
      }
      return Optional.empty();
    } catch (CancellationException cancelled) {
      return Optional.of(UdfException.Kind.CANCELLED);
    } catch (CompletionException failed) {
      return Optional.of(((UdfException) requireNonNull(failed.getCause())).kind());
    }
  }
}
