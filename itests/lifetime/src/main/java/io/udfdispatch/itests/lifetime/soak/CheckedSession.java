package io.udfdispatch.itests.lifetime.soak;

import static java.util.concurrent.TimeUnit.MICROSECONDS;

import io.udfdispatch.api.DispatcherManager;
import io.udfdispatch.api.PoolStatus.State;
import io.udfdispatch.api.Udf;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.api.WorkerSession;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.fixtures.Numbers;
import io.udfdispatch.itests.lifetime.Workers;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Supplier;

/** One session, with one kind of disturbance, and the check of its rows and its outcome. */
final class CheckedSession {
  /** What the callers share. */
  record Context(
      DispatcherManager manager,
      ScheduledExecutorService scheduler,
      Results results,
      String child) {}

  record Language(WorkerSpecification worker, Supplier<Udf.Builder> function) {}

  private final Context context;
  private final WorkerScope scope;
  private final Disturbance disturbance;
  private final long first;
  private final long salt;
  private final int batches;
  private final int rows;
  private final long delayMicros;
  private CompletableFuture<?> pendingAction = CompletableFuture.completedFuture(null);
  private long rightRows;
  private Optional<Path> file = Optional.empty();

  CheckedSession(Context context, WorkerScope scope, Disturbance disturbance, Random random) {
    this.context = context;
    this.scope = scope;
    this.disturbance = disturbance;
    first = random.nextInt();
    salt = random.nextInt();
    batches = 2 + random.nextInt(30);
    rows = 1 << random.nextInt(14);
    // From 0.1 ms to 0.4 s, so that it meets every phase from the start-up to just after the end.
    delayMicros = (long) (100 * Math.pow(2, 12 * random.nextDouble()));
  }

  void run(Language language) {
    try {
      if (disturbance == Disturbance.HOLD) {
        file = Optional.of(Files.createTempFile("held", ".txt"));
      }
      boolean hasFinished = runSession(language);
      if (file.isPresent()) {
        long written = Files.size(file.get());
        Files.delete(file.get());
        if (hasFinished && written != batches) {
          fault("its file has " + written + " bytes, and not one for each of " + batches);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns whether it ended without a failure. */
  private boolean runSession(Language language) {
    Optional<UdfException> failure;
    try {
      failure = attempt(language);
    } catch (UdfException e) {
      failure = Optional.of(e);
    } finally {
      pendingAction.join();
      Thread.interrupted();
    }
    Optional<UdfException.Kind> kind = failure.map(UdfException::kind);
    context
        .results()
        .sessionEnded(disturbance, kind.map(Enum::name).orElse("right rows"), rightRows);
    // The worker may have finished before a caller that stopped reading had it cancelled.
    boolean stoppedReading =
        disturbance == Disturbance.CLOSE_EARLY || disturbance == Disturbance.NEVER_CLOSE;
    if (!disturbance.allows(kind) && !(stoppedReading && kind.isEmpty())) {
      fault(failure.map(e -> e.kind() + ": " + e.getMessage()).orElse("it did not fail"));
    } else if (kind.isEmpty() && !stoppedReading && rightRows != (long) batches * rows) {
      fault(rightRows + " rows in place of " + (long) batches * rows);
    }
    return failure.isEmpty();
  }

  private Optional<UdfException> attempt(Language language) {
    switch (disturbance) {
      case KILL_IDLE -> killWorkers();
      case INTERRUPT -> afterDelay(Thread.currentThread()::interrupt);
      case RELEASE -> afterDelay(() -> context.manager().release(scope));
      default -> {}
    }
    WorkerSession session = context.manager().open(language.worker(), scope, function(language));
    Numbers input = new Numbers(first, batches, rows);
    if (disturbance == Disturbance.NEVER_CLOSE) {
      check(session.pull(input).orElseThrow());
      context.manager().release(scope);
      return Optional.empty();
    }
    try (session) {
      switch (disturbance) {
        case KILL -> afterDelay(this::killWorkers);
        case CANCEL -> afterDelay(session::cancel);
        default -> {}
      }
      for (Optional<ByteBuffer> batch = session.pull(input);
          batch.isPresent();
          batch = session.pull(input)) {
        check(batch.get());
        context.results().served(session.dispatcher().factory());
        if (disturbance == Disturbance.CLOSE_EARLY) {
          break;
        }
      }
    }
    return session.outcome().orElseThrow().failure();
  }

  private Udf function(Language language) {
    Udf.Builder function =
        language
            .function()
            .get()
            .sessionConf("soak.salt", Long.toString(salt))
            .sessionConf("soak.disturbance", disturbance.name())
            .sessionConf("soak.child", context.child());
    file.ifPresent(path -> function.sessionConf("soak.file", path.toString()));
    if (disturbance == Disturbance.HANG) {
      function.progressTimeout(Duration.ofSeconds(1)).cancelTimeout(Duration.ofMillis(300));
    }
    return function.build();
  }

  private void check(ByteBuffer batch) {
    for (LongBuffer values = Numbers.read(batch); values.hasRemaining(); rightRows++) {
      long expected = 2 * (first + rightRows) + salt;
      long value = values.get();
      if (value != expected) {
        throw new IllegalStateException("Row " + rightRows + " is " + value + ", not " + expected);
      }
    }
  }

  private void afterDelay(Runnable action) {
    pendingAction =
        CompletableFuture.runAsync(
            action,
            task -> {
              var unused = context.scheduler().schedule(task, delayMicros, MICROSECONDS);
            });
  }

  /** One that is killed while it starts is a failed start, and would make others back off. */
  private void killWorkers() {
    Workers.of(context.manager()).stream()
        .filter(worker -> worker.scope().equals(Optional.of(scope)))
        .filter(worker -> worker.state() != State.STARTING)
        .flatMap(worker -> worker.pid().stream().boxed())
        .flatMap(pid -> ProcessHandle.of(pid).stream())
        .filter(process -> process.parent().equals(Optional.of(ProcessHandle.current())))
        .forEach(ProcessHandle::destroyForcibly);
  }

  private void fault(String what) {
    context.results().fault(scope + ", " + disturbance + ": " + what);
  }
}
