package io.udfdispatch.benchmarks.cases;

import static io.udfdispatch.benchmarks.cases.Setup.Language.PYTHON;

import io.udfdispatch.api.PoolStatus;
import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.benchmarks.baseline.StockEcho;
import io.udfdispatch.benchmarks.cases.Setup.Route;
import io.udfdispatch.benchmarks.echo.Batch;
import io.udfdispatch.benchmarks.echo.DispatcherEcho;
import io.udfdispatch.benchmarks.measure.Sample;
import io.udfdispatch.benchmarks.measure.Side;
import io.udfdispatch.benchmarks.report.Comparison;
import io.udfdispatch.benchmarks.report.Unit;
import io.udfdispatch.support.Deadline;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;

/** Sessions of one small batch in Python, beside a process for each, as Spark's dispatcher has. */
final class Opening {
  private static final Duration SPARE_LIMIT = Duration.ofMinutes(1);

  private Opening() {}

  static List<Comparison> onWarmPool(Setup setup, Route route, double target) throws Exception {
    Batch batch = new Batch(1024);
    return compare(
        setup,
        "Open, one batch, close; Python, " + route.title,
        warmSessions(setup, setup.ours(PYTHON, route), batch),
        Side.timing(() -> inNewProcess(setup, batch)),
        target);
  }

  static List<Comparison> onSpare(Setup setup, double target) throws Exception {
    Batch batch = new Batch(1024);
    DispatcherEcho ours =
        setup.ours(
            PYTHON, setup.worker(PYTHON, Route.GRPC).property("pool.spareWorkers", "1").build());
    // Spares are kept from a dispatcher's first session on, for as long as some scope uses it.
    ours.once(WorkerScope.DEFAULT, batch);
    warmSessions(setup, ours, batch);
    awaitSpare(ours);
    Callable<Duration> inNewScope =
        () -> {
          WorkerScope scope = WorkerScope.named(UUID.randomUUID().toString());
          Duration untilAnswer = ours.once(scope, batch);
          ours.manager().release(scope);
          // So that its start does not fall into the baseline's turn.
          awaitSpare(ours);
          return untilAnswer;
        };
    return compare(
        setup,
        "First batch of a new scope, on a spare; Python, " + Route.GRPC.title,
        Side.timingPartOf(inNewScope),
        Side.timingPartOf(() -> inNewProcess(setup, batch)),
        target);
  }

  /** The JIT compiler needs some 10,000 sessions, which is more than one warm-up gives it. */
  private static Side warmSessions(Setup setup, DispatcherEcho ours, Batch batch) throws Exception {
    Side sessions = Side.timing(() -> ours.once(WorkerScope.DEFAULT, batch));
    setup.schedule().warmUp(sessions);
    return sessions;
  }

  private static List<Comparison> compare(
      Setup setup, String work, Side ours, Side baseline, double target) throws Exception {
    List<Sample> samples = setup.schedule().compare(ours, baseline);
    return List.of(
        Comparison.ofSpeed(work, Unit.SECONDS, samples.get(0), "a new process", samples.get(1))
            .withTarget(target));
  }

  /** Returns the time until the answer. */
  private static Duration inNewProcess(Setup setup, Batch batch) throws Exception {
    long start = System.nanoTime();
    try (StockEcho worker = setup.startStock(PYTHON)) {
      return Duration.ofNanos(worker.once(batch) - start);
    }
  }

  private static void awaitSpare(DispatcherEcho ours) throws InterruptedException {
    Deadline deadline = Deadline.after(SPARE_LIMIT);
    while (ours.workers().stream().noneMatch(worker -> worker.state() == PoolStatus.State.SPARE)) {
      if (deadline.hasPassed()) {
        throw new IllegalStateException("No spare worker has started.");
      }
      Thread.sleep(20);
    }
  }
}
