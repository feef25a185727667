package io.udfdispatch.supervisor.process;

import io.udfdispatch.support.Timer;
import io.udfdispatch.support.Timer.Timeout;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** How an owner's thread waits: for the first of several things, or for a time-out. */
public final class Race {
  private Race() {}

  /** Returns once any of the futures is done, in whatever way, or the time is up. */
  public static void await(Timer timer, Duration limit, CompletableFuture<?>... futures) {
    CompletableFuture<@Nullable Object> first = CompletableFuture.anyOf(futures);
    Timeout timeout = timer.schedule(limit, () -> first.complete(null));
    first.handle((result, failure) -> true).join();
    timeout.cancel();
  }
}
