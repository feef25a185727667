package io.udfdispatch.support;

import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class PausesTest {
  private final AtomicLong clock = new AtomicLong();

  @Test
  void aDeadlineCountsOnlyTheTimeInWhichTheHostRan() {
    AtomicLong ran = new AtomicLong();

    boolean happened =
        new Deadline(Duration.ofSeconds(5), clock::get)
            .await(
                nanos -> {
                  long pause = ran.getAndAdd(nanos) == 0 ? HOURS.toNanos(1) : 0;
                  clock.addAndGet(nanos + pause);
                  return false;
                });

    assertThat(happened).isFalse();
    assertThat(ran).hasValue(SECONDS.toNanos(5));
  }

  @Test
  void aTimersTaskWaitsForTheRestOfItsDelayAfterAPause() {
    try (SystemTimer timer = new SystemTimer(new Threads("test"), clock::get)) {
      CompletableFuture<Duration> rang = new CompletableFuture<>();
      timer.schedule(Duration.ofMillis(200), () -> rang.complete(timer.now()));

      clock.addAndGet(HOURS.toNanos(1));
      assertThat(timer.now()).hasMillis(100);
      assertThat(Deadline.after(Duration.ofMillis(400)).await(rang)).isFalse();
      clock.addAndGet(MILLISECONDS.toNanos(100));

      assertThat(rang.orTimeout(30, SECONDS).join()).hasMillis(200);
    }
  }
}
