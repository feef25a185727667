package io.udfdispatch.benchmarks.echo;

import io.udfdispatch.api.DispatcherManager;
import io.udfdispatch.api.Input;
import io.udfdispatch.api.InputBatch;
import io.udfdispatch.api.InputSource;
import io.udfdispatch.api.PoolStatus;
import io.udfdispatch.api.Udf;
import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.api.WorkerSession;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.support.Deadline;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** The whole product: a session, a dispatcher, and a worker that decodes and encodes each batch. */
public record DispatcherEcho(DispatcherManager manager, WorkerSpecification worker, Udf identity)
    implements Echo {
  @Override
  public long stream(Batch batch, Deadline end) {
    try (WorkerSession session = manager.open(worker, WorkerScope.DEFAULT, identity)) {
      AtomicLong sent = new AtomicLong();
      InputSource input =
          () ->
              sent.get() > 0 && end.hasPassed()
                  ? Input.END
                  : InputBatch.of(batch.message(sent.getAndIncrement()));
      long received = 0;
      for (var answer = session.pull(input); answer.isPresent(); answer = session.pull(input)) {
        batch.check(answer.get(), received++);
      }
      if (received != sent.get()) {
        throw new IllegalStateException(sent + " batches got " + received + " answers.");
      }
      return received;
    }
  }

  @Override
  public long sendOneAtATime(Batch batch, Deadline end) {
    try (WorkerSession session = manager.open(worker, WorkerScope.DEFAULT, identity)) {
      long number = 0;
      do {
        ask(session, batch, number++);
      } while (!end.hasPassed());
      finish(session);
      return number;
    }
  }

  /** Runs a whole session of one batch, and returns the time until its answer. */
  public Duration once(WorkerScope scope, Batch batch) {
    long start = System.nanoTime();
    try (WorkerSession session = manager.open(worker, scope, identity)) {
      ask(session, batch, 0);
      Duration untilAnswer = Duration.ofNanos(System.nanoTime() - start);
      finish(session);
      return untilAnswer;
    }
  }

  public List<PoolStatus.Worker> workers() {
    return manager.snapshot().dispatchers().stream()
        .flatMap(dispatcher -> dispatcher.pool().stream())
        .flatMap(pool -> pool.workers().stream())
        .toList();
  }

  private static void ask(WorkerSession session, Batch batch, long number) {
    InputSource request = InputSource.request(InputBatch.of(batch.message(number)));
    batch.check(session.pull(request).orElseThrow(), number);
  }

  private static void finish(WorkerSession session) {
    if (session.pull(InputSource.empty()).isPresent()) {
      throw new IllegalStateException("An answer came that no batch had asked for.");
    }
  }
}
