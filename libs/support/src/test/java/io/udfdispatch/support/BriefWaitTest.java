package io.udfdispatch.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class BriefWaitTest {
  private static final int NEVER = Integer.MAX_VALUE;

  /** Each look at the clock takes 10 microseconds. */
  private final AtomicLong clock = new AtomicLong();

  private final BriefWait briefly = new BriefWait(() -> clock.addAndGet(10_000));

  /** Returns how often it has asked. */
  private int waitForAnswerNumber(int number) {
    AtomicInteger asked = new AtomicInteger();
    briefly.until(() -> asked.incrementAndGet() == number);
    return asked.get();
  }

  private long waitsInVainAmong(int waits) {
    return IntStream.range(0, waits).filter(wait -> waitForAnswerNumber(NEVER) > 1).count();
  }

  @Test
  void itEndsWithTheConditionOrElseWithItsTime() {
    assertThat(waitForAnswerNumber(3)).isEqualTo(3);
    assertThat(waitForAnswerNumber(NEVER)).isEqualTo(26);
  }

  @Test
  void slowWorkIsHardlyEverWaitedFor() {
    assertThat(waitsInVainAmong(2000)).isEqualTo(10);
    assertThat(waitsInVainAmong(10_000)).isEqualTo(10);
  }

  @Test
  void workThatHasBecomeQuickIsWaitedForAgain() {
    waitsInVainAmong(5000);
    IntStream.range(0, 1100).forEach(wait -> waitForAnswerNumber(2));

    assertThat(waitsInVainAmong(3)).isEqualTo(2);
  }
}
