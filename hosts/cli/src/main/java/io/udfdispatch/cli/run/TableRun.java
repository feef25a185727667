package io.udfdispatch.cli.run;

import io.udfdispatch.api.DispatcherInfo;
import io.udfdispatch.api.WorkerSession;
import io.udfdispatch.arrow.call.ArrowCall;
import io.udfdispatch.cli.failure.Failure;
import io.udfdispatch.cli.log.ProgressBar;
import io.udfdispatch.cli.log.ProgressBar.State;
import io.udfdispatch.cli.run.parallel.ParallelRun;
import io.udfdispatch.tables.Batches;
import io.udfdispatch.tables.DecodedBatches;
import io.udfdispatch.tables.Output;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.arrow.memory.BufferAllocator;

/** Takes a table through a function to an output, in one session or in several at once. */
final class TableRun {
  /** What a complete run has done. */
  record Summary(long rows, int workers, DispatcherInfo dispatcher) {}

  private final Supplier<WorkerSession> sessions;
  private final ArrowCall call;
  private final int batchRows;
  private final BufferAllocator allocator;
  private final ProgressBar progress;
  private final ProgressCounter counter = new ProgressCounter();
  private final LongAdder rows = new LongAdder();
  private final List<DispatcherInfo> dispatchers = new CopyOnWriteArrayList<>();

  TableRun(
      Supplier<WorkerSession> sessions,
      ArrowCall call,
      int batchRows,
      BufferAllocator allocator,
      ProgressBar progress) {
    this.sessions = sessions;
    this.call = call;
    this.batchRows = batchRows;
    this.allocator = allocator;
    this.progress = progress;
  }

  /** Empty if the output is a pipe that was closed before the end. */
  Optional<Summary> run(Batches table, Output target, int workers) {
    boolean complete = workers == 1 ? stream(table, target) : inParts(table, target, workers);
    return complete
        ? Optional.of(new Summary(rows.sum(), dispatchers.size(), dispatchers.get(0)))
        : Optional.empty();
  }

  private boolean stream(Batches table, Output target) {
    progress.follow(() -> counter.state(table.progress()));
    AtomicBoolean complete = new AtomicBoolean();
    apply(table, result -> complete.set(target.write(result)));
    return complete.get();
  }

  private boolean inParts(Batches table, Output target, int workers) {
    try (ParallelRun run = new ParallelRun(workers, allocator)) {
      progress.follow(
          () ->
              run.inputRows() == 0
                  ? new State("Reading", table.progress(), 0)
                  : counter.state(
                      OptionalDouble.of((double) counter.rowsSent() / run.inputRows())));
      try (Batches result = run.run(table, this::apply)) {
        progress.follow(() -> new State("Writing", result.progress(), rows.sum()));
        return target.write(result);
      }
    } catch (InterruptedException interrupt) {
      Thread.currentThread().interrupt();
      throw Failure.ofExecution("The run was interrupted.");
    }
  }

  private void apply(Batches part, Consumer<Batches> consumer) {
    try (WorkerSession session = sessions.get();
        DecodedBatches result =
            new DecodedBatches(call.start(session, part, batchRows, counter::sent, allocator))) {
      // The part is sent as its result is read.
      consumer.accept(result.onEachBatch(counter::returned));
      rows.add(result.rows());
      dispatchers.add(session.dispatcher());
    }
  }
}
