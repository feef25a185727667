package io.udfdispatch.benchmarks.cases;

import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Random;
import java.util.stream.Stream;

/**
 * A CSV file of made-up taxi trips, the same in every run.
 *
 * @param cents the sum of all fares and tips
 */
record TaxiFile(Path file, int rows, long cents) {
  private static final List<String> PAYMENTS = List.of("cash", "credit card", "");
  private static final List<String> BOROUGHS = List.of("Manhattan", "Brooklyn", "Queens", "Bronx");
  private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss");

  static TaxiFile write(Path file, int rows) throws IOException {
    Random random = new Random(rows);
    LocalDateTime start = LocalDateTime.of(2025, 5, 1, 0, 0);
    long cents = 0;
    try (Writer out = Files.newBufferedWriter(file)) {
      out.write("pickup,passengers,distance,fare,tip,payment,pickup_borough\n");
      for (int row = 0; row < rows; row++) {
        int fare = 250 + random.nextInt(6000);
        int tip = random.nextInt(fare / 4);
        cents += fare + tip;
        out.write(
            String.join(
                ",",
                TIME.format(start.plusSeconds(random.nextInt(2_600_000))),
                Integer.toString(1 + random.nextInt(6)),
                Double.toString(random.nextInt(2000) / 100.0),
                Double.toString(fare / 100.0),
                Double.toString(tip / 100.0),
                PAYMENTS.get(random.nextInt(PAYMENTS.size())),
                BOROUGHS.get(random.nextInt(BOROUGHS.size()))));
        out.write('\n');
      }
    }
    return new TaxiFile(file, rows, cents);
  }

  /** Checks that a result has a row for each trip, and ends in a column of fare plus tip. */
  void check(Path result) throws IOException {
    try (Stream<String> lines = Files.lines(result)) {
      LongSummaryStatistics totals =
          lines
              .skip(1)
              .map(line -> line.substring(line.lastIndexOf(',') + 1))
              .mapToLong(total -> Math.round(100 * Double.parseDouble(total)))
              .summaryStatistics();
      if (totals.getCount() != rows || totals.getSum() != cents) {
        throw new IllegalStateException(this + " gave " + totals);
      }
    }
  }
}
