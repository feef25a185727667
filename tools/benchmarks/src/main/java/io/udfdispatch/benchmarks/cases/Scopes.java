package io.udfdispatch.benchmarks.cases;

import static io.udfdispatch.benchmarks.cases.Setup.Language.JAVA;

import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.benchmarks.echo.Batch;
import io.udfdispatch.benchmarks.echo.DispatcherEcho;
import io.udfdispatch.benchmarks.measure.Sample;
import io.udfdispatch.benchmarks.measure.Schedule;
import io.udfdispatch.benchmarks.measure.Side;
import io.udfdispatch.benchmarks.report.Comparison;
import io.udfdispatch.benchmarks.report.Unit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicLong;

/**
 * What a scope's whole life costs, among more and more others. They share one remote worker, since
 * a local one serves a single scope, and starting it would hide all else.
 */
final class Scopes {
  private Scopes() {}

  static List<Comparison> byNumber(Setup setup) throws Exception {
    List<Integer> counts =
        setup.schedule().equals(Schedule.GLANCE)
            ? List.of(10, 100)
            : List.of(10, 100, 1_000, 10_000);
    WorkerSpecification worker = setup.remoteWorker();
    List<Side> sides = new ArrayList<>();
    for (int count : counts) {
      sides.add(among(count, setup.ours(JAVA, worker)));
    }
    List<Sample> samples = setup.schedule().compare(sides.toArray(Side[]::new));
    List<Comparison> lines = new ArrayList<>();
    for (int index = 1; index < counts.size(); index++) {
      String work =
          String.format(
              Locale.ROOT, "A new scope's session and release, among %,d", counts.get(index));
      lines.add(
          Comparison.ofCost(work, Unit.SECONDS, samples.get(index), "among 10", samples.get(0)));
    }
    return lines;
  }

  /** Each scope that comes takes the place of the oldest, so none is idle for long. */
  private static Side among(int count, DispatcherEcho echo) {
    Batch batch = new Batch(1024);
    for (int number = 0; number < count; number++) {
      echo.once(scope(number), batch);
    }
    AtomicLong oldest = new AtomicLong();
    return Side.timing(
        () -> {
          echo.once(scope(oldest.get() + count), batch);
          echo.manager().release(scope(oldest.getAndIncrement()));
        });
  }

  private static WorkerScope scope(long number) {
    return WorkerScope.named("tenant-" + number);
  }
}
