package io.udfdispatch.itests.lifetime.soak;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.udfdispatch.api.DispatcherManager;
import io.udfdispatch.api.Udf;
import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.api.WorkerSession;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.api.WorkerSpecification.Connection;
import io.udfdispatch.embedded.Platform;
import io.udfdispatch.itests.lifetime.Workers;
import io.udfdispatch.itests.lifetime.soak.CheckedSession.Context;
import io.udfdispatch.itests.lifetime.soak.CheckedSession.Language;
import io.udfdispatch.support.Deadline;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.osgi.framework.BundleException;

/**
 * Opens and releases scopes from several threads while sessions are disturbed in every way, later
 * also by swaps of the dispatchers, and then checks that nothing is left. The seed fixes what each
 * scope does, though not the timing.
 */
public final class Soak {
  private static final int CALLERS = 8;
  private static final String CHILD_MARK = "3600." + ProcessHandle.current().pid() + "01";

  /** One worker is held throughout, so the callers must wait and evict each other's workers. */
  private static final int MAX_WORKERS = 8;

  private static final Duration IDLE = Duration.ofSeconds(5);

  /** How much longer than asked the scopes may take. */
  private static final Duration EXTRA_TIME = Duration.ofMinutes(10);

  private final DispatcherManager manager;
  private final Swaps swaps;
  private final long seed;
  private final List<Language> languages;
  private final Results results;
  private final AtomicLong scopesBegun = new AtomicLong();

  private Soak(Platform platform, long seed, Results results) throws IOException {
    this.results = results;
    manager = platform.manager();
    swaps = new Swaps(platform.bundleContext(), manager, results);
    this.seed = seed;
    byte[] jar = Files.readAllBytes(Workers.ownCode());
    String source;
    try (InputStream file = requireNonNull(Soak.class.getResourceAsStream("soak_function.py"))) {
      source = new String(file.readAllBytes(), UTF_8);
    }
    String className = Soak.class.getPackageName() + ".SoakFunction";
    Supplier<Udf.Builder> java = () -> Workers.function("java-jar", jar).name(className);
    Supplier<Udf.Builder> python = () -> Workers.pythonFunction(source);
    languages =
        List.of(
            new Language(tuned(Workers.java()), java),
            new Language(tuned(Workers.java().property("transport", "stdio")), java),
            new Language(tuned(Workers.python()), python),
            new Language(
                tuned(
                    Workers.python().connection(Connection.TCP).property("pool.spareWorkers", "1")),
                python),
            new Language(tuned(Workers.python().property("transport", "stdio")), python),
            // So little that batches often have to take the pipe.
            new Language(
                tuned(
                    Workers.python()
                        .property("transport", "stdio")
                        .property("process.sharedMemoryBytes", "262144")),
                python));
  }

  private static WorkerSpecification tuned(WorkerSpecification.Builder worker) {
    return worker.gracefulTerminationTimeout(Duration.ofSeconds(1)).build();
  }

  /** Takes the seconds, the least number of scopes, the seed, and the swaps of each kind. */
  public static void main(String[] arguments) throws IOException, BundleException {
    Duration time = Duration.ofSeconds(Long.parseLong(arguments[0]));
    long scopes = Long.parseLong(arguments[1]);
    long seed = Long.parseLong(arguments[2]);
    int rounds = Integer.parseInt(arguments[3]);
    System.out.printf(
        Locale.ROOT,
        "Seed %d: at least %d s and %d scopes, then %d swaps of each kind and bundle%n",
        seed,
        time.toSeconds(),
        scopes,
        rounds);
    Results results = new Results();
    LeakCheck leaks = new LeakCheck(CHILD_MARK, results);
    leaks.watchBuffers();
    try (Platform platform =
        Platform.builder()
            .set("maxWorkers", MAX_WORKERS)
            .set("maxWorkerUses", 25)
            .set("maxWorkerBytes", 1L << 30)
            .set("idleTimeMillis", IDLE.toMillis())
            .set("cancelTimeoutMillis", 10_000)
            .set("socketDirectory", System.getProperty("java.io.tmpdir"))
            .start()) {
      new Soak(platform, seed, results).run(leaks, time, scopes, rounds);
    }
    boolean passed = results.faults() == 0;
    System.out.println(passed ? "\nPASSED" : "\nFAILED");
    System.exit(passed ? 0 : 1);
  }

  private void run(LeakCheck leaks, Duration time, long scopes, int rounds)
      throws IOException, BundleException {
    long start = System.nanoTime();
    swaps.warmUp();
    // The JDK opens some descriptors and starts some threads for good, on first use.
    runUndisturbed(1);
    Counts atRest = leaks.baseline();
    checkWarmWorkers();
    runWithOneSessionOpen(leaks, time, scopes);
    // A separate phase, since the session that is held open would block every drain.
    disturbDuring(() -> swaps.run(rounds));
    runUndisturbed(1);
    swaps.checkCollection();
    leaks.compare("At rest", atRest, Counts::figures);
    if (results.mostWorkers() > MAX_WORKERS) {
      results.fault("there were more than " + MAX_WORKERS + " workers");
    }
    System.out.printf(
        Locale.ROOT, "%n%d s: ", Duration.ofNanos(System.nanoTime() - start).toSeconds());
    results.print(System.out);
  }

  private void checkWarmWorkers() throws IOException {
    ScheduledExecutorService none = Executors.newSingleThreadScheduledExecutor();
    WarmWorker.printHeading();
    for (Language language : languages) {
      new WarmWorker(new Context(manager, none, results, ""), language).check();
    }
    none.shutdown();
  }

  private void runWithOneSessionOpen(LeakCheck leaks, Duration time, long scopes)
      throws IOException, BundleException {
    // This keeps the shared transport open, since closing it would hide its leaks.
    WorkerScope heldScope = WorkerScope.named("held");
    WorkerSession held =
        manager.open(
            Workers.python().build(),
            heldScope,
            Workers.pythonFunction("def f(b): return b").build());
    held.initData();
    // Enough workers for every event loop to have started.
    runUndisturbed(2);
    Counts serving = leaks.baseline();

    disturbDuring(() -> awaitEnough(time, scopes));

    // Netty notices a collected buffer when it next allocates.
    System.gc();
    runUndisturbed(1);
    leaks.compare("One session open", serving, Counts::figuresOfThings);
    held.close();
    manager.release(heldScope);
  }

  private void awaitEnough(Duration time, long scopes) {
    Deadline end = Deadline.after(time);
    boolean reached =
        Deadline.after(time.plus(EXTRA_TIME))
            .await(
                nanos -> {
                  MILLISECONDS.sleep(100);
                  return end.hasPassed() && results.scopes() >= scopes;
                });
    if (!reached) {
      results.fault("only " + results.scopes() + " scopes have ended");
    }
  }

  private interface Task {
    void run() throws IOException, BundleException;
  }

  private void disturbDuring(Task task) throws IOException, BundleException {
    ScheduledExecutorService scheduler = Executors.newSingleThreadScheduledExecutor();
    Context context =
        new Context(manager, scheduler, results, "trap '' TERM; exec sleep " + CHILD_MARK);
    var unused =
        scheduler.scheduleWithFixedDelay(
            () -> results.sawWorkers(Counts.workers()), 0, 100, MILLISECONDS);
    AtomicBoolean done = new AtomicBoolean();
    List<Thread> callers =
        IntStream.range(0, CALLERS)
            .mapToObj(number -> new Thread(() -> call(context, done::get), "caller-" + number))
            .toList();
    callers.forEach(Thread::start);
    try {
      task.run();
    } finally {
      done.set(true);
      Deadline limit = Deadline.after(EXTRA_TIME);
      for (Thread caller : callers) {
        if (!limit.join(caller)) {
          results.fault(caller.getName() + " has not ended: " + List.of(caller.getStackTrace()));
        }
      }
      scheduler.shutdownNow();
    }
  }

  private void runUndisturbed(int rounds) {
    Results quiet = new Results();
    ScheduledExecutorService none = Executors.newSingleThreadScheduledExecutor();
    WorkerScope scope = WorkerScope.named("quiet");
    for (int round = 0; round < rounds; round++) {
      for (Language language : languages) {
        new CheckedSession(
                new Context(manager, none, quiet, ""), scope, Disturbance.NONE, new Random(seed))
            .run(language);
      }
      new CheckedHandle(manager, quiet, scope, new Random(seed)).run("process", false);
      manager.release(scope);
    }
    none.shutdown();
    if (quiet.faults() > 0) {
      results.fault("an undisturbed session failed");
    }
  }

  private void call(Context context, BooleanSupplier done) {
    while (!done.getAsBoolean()) {
      long number = scopesBegun.getAndIncrement();
      WorkerScope scope = WorkerScope.named("scope-" + number);
      Random random = new Random(new Random(seed + number * 0x9E3779B97F4A7C15L).nextLong());
      try {
        // One in five is Java's, whose worker takes several times as long to start.
        Language language =
            languages.get(random.nextInt(5) == 0 ? random.nextInt(2) : 2 + random.nextInt(4));
        for (int left = 1 + random.nextInt(20); left > 0; left--) {
          new CheckedSession(context, scope, Disturbance.pick(random), random).run(language);
        }
        if (random.nextInt(3) == 0) {
          // The sessions may have left a stream open, which holds one of the few workers.
          manager.release(scope);
          new CheckedHandle(manager, results, scope, random)
              .run(random.nextBoolean() ? "process" : "grpc-direct", true);
        }
      } catch (RuntimeException | Error e) {
        context.results().fault(scope + ": " + e + " at " + List.of(e.getStackTrace()));
      }
      // One in ten is left to the idle timer.
      if (random.nextInt(10) > 0) {
        manager.release(scope);
      }
      context.results().scopeEnded();
    }
  }
}
