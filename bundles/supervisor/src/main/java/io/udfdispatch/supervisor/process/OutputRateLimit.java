package io.udfdispatch.supervisor.process;

import io.udfdispatch.support.Timer;
import io.udfdispatch.support.Words;
import java.time.Duration;
import java.util.function.Consumer;

/** Keeps one process from flooding the host's log. Confined to the thread that reads its output. */
final class OutputRateLimit implements Consumer<String> {
  static final Duration PERIOD = Duration.ofSeconds(10);
  static final int CHARACTERS = 2 << 20;

  /** What a logger adds to each line. */
  static final int LINE_COST = 80;

  private final Consumer<String> log;
  private final Timer timer;
  private Duration periodEnd = Duration.ZERO;
  private long left;
  private long dropped;

  OutputRateLimit(Consumer<String> log, Timer timer) {
    this.log = log;
    this.timer = timer;
  }

  @Override
  public void accept(String line) {
    Duration now = timer.now();
    if (now.compareTo(periodEnd) >= 0) {
      reportDropped();
      periodEnd = now.plus(PERIOD);
      left = CHARACTERS;
    }
    left -= line.length() + LINE_COST;
    if (left >= 0) {
      log.accept(line);
    } else {
      dropped++;
    }
  }

  void reportDropped() {
    if (dropped > 0) {
      log.accept(
          "(%s left out: a process may log %s in %s)"
              .formatted(
                  Words.count(dropped, "line"), Words.bytes(CHARACTERS), Words.duration(PERIOD)));
      dropped = 0;
    }
  }
}
