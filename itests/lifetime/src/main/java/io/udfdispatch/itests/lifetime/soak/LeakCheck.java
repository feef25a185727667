package io.udfdispatch.itests.lifetime.soak;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.udfdispatch.support.Deadline;
import java.io.PrintStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;

/** Counts threads, files and processes once they stop changing, and compares the counts. */
final class LeakCheck {
  private static final Duration SETTLING = Duration.ofSeconds(60);

  private final String childMark;
  private final Results results;

  LeakCheck(String childMark, Results results) {
    this.childMark = childMark;
    this.results = results;
  }

  /** Has Netty track every buffer, and makes a fault of each that it reports as never released. */
  void watchBuffers() {
    System.setProperty("io.netty.leakDetection.samplingInterval", "1");
    System.setErr(
        new PrintStream(System.err, true, ISO_8859_1) {
          @Override
          public void write(byte[] bytes, int offset, int length) {
            if (new String(bytes, offset, length, ISO_8859_1).contains("LEAK: ")) {
              results.fault("Netty reports a buffer that was never released");
            }
            super.write(bytes, offset, length);
          }
        });
  }

  /** Waits for two counts to agree, since direct memory takes more than one collection to go. */
  Counts baseline() {
    Deadline.after(SETTLING).await(nanos -> later().figures().equals(later().figures()));
    return Counts.take(childMark);
  }

  /** Waits for the chosen figures to return to what they were, and prints them. */
  void compare(String title, Counts before, Function<Counts, Map<String, Long>> figures) {
    Deadline.after(SETTLING).await(nanos -> figures.apply(later()).equals(figures.apply(before)));
    Counts after = Counts.take(childMark);
    System.out.printf(Locale.ROOT, "%n%-20s %10s %10s%n", title, "before", "after");
    figures
        .apply(before)
        .forEach(
            (kind, was) -> {
              long is = requireNonNull(figures.apply(after).get(kind));
              System.out.printf(Locale.ROOT, "%-20s %,10d %,10d%n", kind, was, is);
              if (is != was) {
                List<String> added = new ArrayList<>(after.things().getOrDefault(kind, List.of()));
                before.things().getOrDefault(kind, List.of()).forEach(added::remove);
                results.fault("the " + kind + " have changed. New: " + added);
              }
            });
  }

  private Counts later() throws InterruptedException {
    SECONDS.sleep(2);
    return Counts.take(childMark);
  }
}
