package io.udfdispatch.itests.lifetime.soak;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.udfdispatch.api.DispatcherManager;
import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.api.WorkerSpecification.Connection;
import io.udfdispatch.embedded.Platform;
import io.udfdispatch.fixtures.Census;
import io.udfdispatch.itests.lifetime.Workers;
import io.udfdispatch.itests.lifetime.soak.Trial.Language;
import io.udfdispatch.itests.lifetime.soak.Trial.Stage;
import io.udfdispatch.support.Deadline;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;

/**
 * Opens and releases scopes from several threads while sessions are disturbed in every way, and
 * then checks that nothing is left. The seed fixes what each scope does, though not the timing.
 */
public final class Soak {
  private static final int CALLERS = 6;

  /** Fewer than the callers, so that they wait, and evict each other's workers. */
  private static final int MAX_WORKERS = 5;

  private static final Duration IDLE = Duration.ofSeconds(5);
  private static final Duration SETTLING = Duration.ofSeconds(60);

  /** How much longer than asked the scopes may take. */
  private static final Duration OVERTIME = Duration.ofMinutes(10);

  private final DispatcherManager manager;
  private final long seed;
  private final List<Language> languages;
  private final String childMark = "3600." + ProcessHandle.current().pid() + "01";
  private final AtomicLong scopesBegun = new AtomicLong();

  private Soak(DispatcherManager manager, long seed) throws IOException {
    this.manager = manager;
    this.seed = seed;
    byte[] jar = Files.readAllBytes(Workers.ownCode());
    String source;
    try (InputStream file = requireNonNull(Soak.class.getResourceAsStream("subject.py"))) {
      source = new String(file.readAllBytes(), UTF_8);
    }
    String className = Soak.class.getPackageName() + ".Subject";
    languages =
        List.of(
            new Language(
                tuned(Workers.java()), () -> Workers.function("java-jar", jar).name(className)),
            new Language(tuned(Workers.python()), () -> Workers.pythonFunction(source)),
            new Language(
                tuned(
                    Workers.python().connection(Connection.TCP).property("pool.spareWorkers", "1")),
                () -> Workers.pythonFunction(source)));
  }

  private static WorkerSpecification tuned(WorkerSpecification.Builder worker) {
    return worker.gracefulTerminationTimeout(Duration.ofSeconds(1)).build();
  }

  /** Takes the seconds, the least number of scopes and the seed. */
  public static void main(String[] arguments) throws IOException {
    Duration time = Duration.ofSeconds(Long.parseLong(arguments[0]));
    long scopes = Long.parseLong(arguments[1]);
    long seed = Long.parseLong(arguments[2]);
    System.out.printf(
        Locale.ROOT, "Seed %d: at least %d s and %d scopes%n", seed, time.toSeconds(), scopes);
    boolean passed;
    try (Platform platform =
        Platform.builder()
            .set("maxWorkers", MAX_WORKERS)
            .set("maxWorkerUses", 25)
            .set("maxWorkerBytes", 1L << 30)
            .set("idleTimeMillis", IDLE.toMillis())
            .set("cancelTimeoutMillis", 10_000)
            .set("socketDirectory", System.getProperty("java.io.tmpdir"))
            .start()) {
      passed = new Soak(platform.manager(), seed).run(time, scopes);
    }
    System.out.println(passed ? "\nPASSED" : "\nFAILED");
    System.exit(passed ? 0 : 1);
  }

  private boolean run(Duration time, long scopes) {
    Tally tally = new Tally();
    Counts before = warmUp(tally);
    long start = System.nanoTime();
    Deadline end = Deadline.after(time);
    ScheduledExecutorService meddler = Executors.newSingleThreadScheduledExecutor();
    Stage stage = new Stage(manager, meddler, tally, "trap '' TERM; exec sleep " + childMark);
    var unused =
        meddler.scheduleWithFixedDelay(
            () -> tally.sawWorkers(Workers.of(manager).size()), 0, 20, MILLISECONDS);
    List<Thread> callers =
        IntStream.range(0, CALLERS)
            .mapToObj(
                number ->
                    new Thread(
                        () -> call(stage, () -> end.hasPassed() && tally.scopes() >= scopes),
                        "caller-" + number))
            .toList();
    callers.forEach(Thread::start);
    Deadline limit = Deadline.after(time.plus(OVERTIME));
    for (Thread caller : callers) {
      if (!limit.join(caller)) {
        tally.fault(caller.getName() + " has not ended: " + List.of(caller.getStackTrace()));
      }
    }
    meddler.shutdownNow();
    if (tally.mostWorkers() > MAX_WORKERS) {
      tally.fault("there were more than " + MAX_WORKERS + " workers");
    }
    System.out.printf(
        Locale.ROOT, "%d s: ", Duration.ofNanos(System.nanoTime() - start).toSeconds());
    tally.print(System.out);
    return compare(before, settle(before)) && tally.faults() == 0;
  }

  /** The JDK opens some descriptors and starts some threads for good, on first use. */
  private Counts warmUp(Tally tally) {
    List<String> idleThreads = Census.threads();
    Tally warmUp = new Tally();
    ScheduledExecutorService none = Executors.newSingleThreadScheduledExecutor();
    WorkerScope scope = WorkerScope.named("warm-up");
    for (Language language : languages) {
      new Trial(new Stage(manager, none, warmUp, ""), scope, Trouble.NONE, new Random(seed))
          .run(language);
    }
    none.shutdown();
    manager.release(scope);
    if (warmUp.faults() > 0
        || !poll(() -> Census.processes().isEmpty() && idleThreads.containsAll(Census.threads()))) {
      tally.fault("the warm-up failed, or left " + Census.processes() + Census.threads());
    }
    // Until two counts agree, since direct memory takes more than one collection to go.
    poll(() -> pauseAndCount().figures().equals(pauseAndCount().figures()));
    return Counts.take(childMark);
  }

  private void call(Stage stage, BooleanSupplier done) {
    while (!done.getAsBoolean()) {
      long number = scopesBegun.getAndIncrement();
      WorkerScope scope = WorkerScope.named("scope-" + number);
      Random random = new Random(new Random(seed + number * 0x9E3779B97F4A7C15L).nextLong());
      try {
        Language language = languages.get(random.nextInt(languages.size()));
        for (int left = 1 + random.nextInt(20); left > 0; left--) {
          new Trial(stage, scope, Trouble.pick(random), random).run(language);
        }
      } catch (RuntimeException | Error e) {
        stage.tally().fault(scope + ": " + e + " at " + List.of(e.getStackTrace()));
      }
      // One in ten is left to the idle timer.
      if (random.nextInt(10) > 0) {
        manager.release(scope);
      }
      stage.tally().scopeEnded();
    }
  }

  private Counts settle(Counts before) {
    poll(() -> pauseAndCount().figures().equals(before.figures()));
    return Counts.take(childMark);
  }

  private Counts pauseAndCount() {
    Deadline.after(Duration.ofSeconds(1)).await(nanos -> pause());
    return Counts.take(childMark);
  }

  private static boolean poll(BooleanSupplier condition) {
    return Deadline.after(SETTLING).await(nanos -> condition.getAsBoolean() || pause());
  }

  private static boolean pause() throws InterruptedException {
    MILLISECONDS.sleep(100);
    return false;
  }

  private static boolean compare(Counts before, Counts after) {
    System.out.printf(Locale.ROOT, "%n%-14s %10s %10s%n", "", "before", "after");
    before
        .figures()
        .forEach(
            (kind, count) ->
                System.out.printf(
                    Locale.ROOT, "%-14s %,10d %,10d%n", kind, count, after.figures().get(kind)));
    after
        .things()
        .forEach(
            (kind, names) -> {
              List<String> earlier = requireNonNull(before.things().get(kind));
              if (names.size() != earlier.size()) {
                List<String> added = new ArrayList<>(names);
                earlier.forEach(added::remove);
                System.out.println("New " + kind + ": " + added);
              }
            });
    return before.figures().equals(after.figures());
  }
}
