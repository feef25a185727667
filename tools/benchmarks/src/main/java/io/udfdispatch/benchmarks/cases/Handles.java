package io.udfdispatch.benchmarks.cases;

import static io.udfdispatch.benchmarks.report.Unit.CALLS_PER_SECOND;
import static io.udfdispatch.benchmarks.report.Unit.SECONDS;

import io.udfdispatch.benchmarks.baseline.Sidecar;
import io.udfdispatch.benchmarks.measure.Sample;
import io.udfdispatch.benchmarks.measure.Side;
import io.udfdispatch.benchmarks.report.Comparison;
import io.udfdispatch.functions.FunctionHandle;
import io.udfdispatch.functions.Functions;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Calls of a Python function on one record, through a handle and through a gRPC sidecar. */
final class Handles {
  private static final String BASELINE = "a grpcio sidecar";
  private static final List<String> BOROUGHS = List.of("Manhattan", "Queens", "Staten Island");
  private static final int CALLERS = 64;
  private static final int IN_FLIGHT = 1000;

  record Trip(double fare, double tip, int passengers, String borough) {
    static Trip random() {
      ThreadLocalRandom random = ThreadLocalRandom.current();
      return new Trip(
          random.nextInt(10_000) / 100.0,
          random.nextInt(2000) / 100.0,
          random.nextInt(1, 7),
          BOROUGHS.get(random.nextInt(BOROUGHS.size())));
    }

    void check(double score) {
      if (score != (fare + tip) / passengers + borough.length()) {
        throw new IllegalStateException(score + " is not the score of " + this);
      }
    }
  }

  private Handles() {}

  static List<Comparison> besideSidecar(Setup setup) throws Exception {
    FunctionHandle<Trip, Double> handle =
        Functions.on(setup.platform().manager())
            .python(Path.of(setup.script("score.py")), "score")
            .interpreter(setup.python())
            .open(Trip.class, Double.class);
    setup.atEnd(handle::close);
    ProcessBuilder server =
        new ProcessBuilder(setup.python().toString(), "-B", setup.script("sidecar.py"));
    Sidecar<Trip, Double> sidecar =
        new Sidecar<>(server, setup.newFile(".sock"), Trip.class, Double.class);
    setup.atEnd(sidecar::close);
    ExecutorService threads = Executors.newFixedThreadPool(CALLERS);
    setup.atEnd(threads::shutdownNow);

    List<Sample> one =
        setup
            .schedule()
            .compare(
                new Blocking(handle::call, threads, 1), new Blocking(sidecar::call, threads, 1));
    Blocking ours = new Blocking(handle::call, threads, CALLERS);
    Blocking theirs = new Blocking(sidecar::call, threads, CALLERS);
    List<Sample> many = setup.schedule().compare(ours, theirs);
    List<Sample> async =
        setup.schedule().compare(inFlight(handle::callAsync), inFlight(sidecar::callAsync));
    int turns = setup.schedule().turns();
    return List.of(
        calls("A handle, one caller", one, 3),
        calls("A handle, 64 callers that block", many, 8),
        Comparison.ofCost(
                "A handle, 64 callers: 99th percentile",
                SECONDS,
                ours.percentiles(turns),
                BASELINE,
                theirs.percentiles(turns))
            .withTarget(1),
        calls("A handle, `callAsync` with 1,000 in flight", async, 30));
  }

  private static Comparison calls(String work, List<Sample> samples, double target) {
    return Comparison.ofSpeed(work, CALLS_PER_SECOND, samples.get(0), BASELINE, samples.get(1))
        .withTarget(target);
  }

  /** Threads that each make one call after the other. */
  private static final class Blocking implements Side {
    private final Function<Trip, Double> function;
    private final ExecutorService threads;
    private final int callers;
    private final List<Double> percentiles = new ArrayList<>();

    Blocking(Function<Trip, Double> function, ExecutorService threads, int callers) {
      this.function = function;
      this.threads = threads;
      this.callers = callers;
    }

    @Override
    public double round(Duration time) throws Exception {
      long start = System.nanoTime();
      Callable<LongStream> caller = () -> callUntil(start + time.toNanos());
      List<Future<LongStream>> ended = threads.invokeAll(Collections.nCopies(callers, caller));
      long took = System.nanoTime() - start;
      LongStream.Builder all = LongStream.builder();
      for (Future<LongStream> each : ended) {
        each.get().forEach(all);
      }
      long[] latencies = all.build().sorted().toArray();
      percentiles.add(latencies[(int) (latencies.length * 0.99)] / 1e9);
      return latencies.length * 1e9 / took;
    }

    private LongStream callUntil(long endNanos) {
      LongStream.Builder latencies = LongStream.builder();
      long now = System.nanoTime();
      do {
        Trip trip = Trip.random();
        trip.check(function.apply(trip));
        long before = now;
        now = System.nanoTime();
        latencies.add(now - before);
      } while (now - endNanos < 0);
      return latencies.build();
    }

    /** Of the last rounds, which leaves out the warm-up. */
    Sample percentiles(int rounds) {
      return new Sample(percentiles.subList(percentiles.size() - rounds, percentiles.size()));
    }
  }

  private static Side inFlight(Function<Trip, CompletableFuture<Double>> function) {
    return time -> {
      Semaphore room = new Semaphore(IN_FLIGHT);
      AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
      long start = System.nanoTime();
      long calls = 0;
      do {
        room.acquire();
        Trip trip = Trip.random();
        var unused =
            function
                .apply(trip)
                .thenAccept(trip::check)
                .whenComplete(
                    (done, thrown) -> {
                      if (thrown != null) {
                        failure.set(thrown);
                      }
                      room.release();
                    });
        calls++;
      } while (System.nanoTime() - start < time.toNanos());
      room.acquire(IN_FLIGHT);
      if (failure.get() != null) {
        throw new IllegalStateException("A call has failed.", failure.get());
      }
      return calls * 1e9 / (System.nanoTime() - start);
    };
  }
}
