package io.udfdispatch.supervisor.process;

import io.udfdispatch.support.Timer;
import io.udfdispatch.support.Timer.Timeout;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;

/** How an owner's thread waits: for the first of several things, or for a time-out. */
public final class Race {
  private Race() {}

  /** Returns once any of the futures is done, in whatever way, or the time is up. */
  public static void await(Timer timer, Duration limit, CompletableFuture<?>... futures) {
    // The time-out is one of the racers: only then does anyOf take its hooks off the losers.
    CompletableFuture<Boolean> timeUp = new CompletableFuture<>();
    CompletableFuture<?>[] racers = Arrays.copyOf(futures, futures.length + 1);
    racers[futures.length] = timeUp;
    CompletableFuture<Boolean> first =
        CompletableFuture.anyOf(racers).handle((result, failure) -> true);
    Timeout timeout = timer.schedule(limit, () -> timeUp.complete(true));
    first.join();
    timeout.cancel();
  }
}
