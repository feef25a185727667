package io.udfdispatch.cli.run;

import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.WorkerSession;
import io.udfdispatch.arrow.call.ArrowCall;
import io.udfdispatch.arrow.call.BatchCursor;
import io.udfdispatch.arrow.call.BatchFeed;
import io.udfdispatch.arrow.call.BatchReader;
import io.udfdispatch.arrow.call.RejectingReader;
import io.udfdispatch.arrow.groups.GroupKeys;
import io.udfdispatch.cli.failure.Failure;
import io.udfdispatch.cli.log.ProgressBar;
import io.udfdispatch.cli.log.ProgressBar.State;
import io.udfdispatch.cli.run.parallel.Collected;
import io.udfdispatch.cli.run.parallel.ParallelRun;
import io.udfdispatch.cli.run.parallel.ParallelRun.Place;
import io.udfdispatch.tables.Batches;
import io.udfdispatch.tables.Joined;
import io.udfdispatch.tables.arrow.GroupedTable;
import io.udfdispatch.tables.input.TableInput;
import io.udfdispatch.tables.output.Output;
import io.udfdispatch.validation.Addition;
import java.util.List;
import java.util.OptionalDouble;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BiConsumer;
import org.apache.arrow.memory.BufferAllocator;
import org.jspecify.annotations.Nullable;

/** Takes a table through a function to an output, on one worker or on several at once. */
final class TableRun {
  private final Sessions sessions;
  private final ArrowCall call;
  private final TableInput table;
  private final int batchRows;
  private final BufferAllocator allocator;
  private final ProgressBar progress;
  private final ProgressCounter counter = new ProgressCounter();
  private final LongAdder rows = new LongAdder();
  private @Nullable GroupKeys keys;
  private @Nullable Rejects rejects;

  TableRun(
      Sessions sessions,
      ArrowCall call,
      TableInput table,
      int batchRows,
      BufferAllocator allocator,
      ProgressBar progress) {
    this.sessions = sessions;
    this.call = call;
    this.table = table;
    this.batchRows = batchRows;
    this.allocator = allocator;
    this.progress = progress;
  }

  /** Without columns, the whole table is one group. */
  void groupBy(List<String> columns) {
    keys = new GroupKeys(table.schema(), columns, allocator);
  }

  void rejectTo(Rejects target) {
    rejects = target;
    target.setBadLines(table.badLines());
  }

  /** The rows of the result. Empty if the output is a pipe that was closed before the end. */
  OptionalLong run(Output target, int workers) {
    ResultWriter writer = new ResultWriter(target, table.schema(), allocator);
    progress.follow(() -> new State("Reading", OptionalDouble.of(table.progress()), 0));
    try (GroupedTable grouped =
        keys == null || keys.names().isEmpty()
            ? null
            : new GroupedTable(table, keys, batchRows, workers, allocator)) {
      if (!(workers == 1 ? stream(grouped, writer) : inParts(grouped, writer, target, workers))) {
        return OptionalLong.empty();
      }
    }
    if (rejects != null) {
      rejects.write(table.schema());
      rejects.publish();
    }
    target.publish();
    writer
        .lostIndex()
        .ifPresent(
            name ->
                ProgressBar.above(
                    () ->
                        System.err.printf(
                            "udf: note: the result lacks the index '%s'. pandas stored it only as a range, which only a DataFrame function on one file gets. Write the input with index=True to have it as a column.%n",
                            name)));
    return OptionalLong.of(rows.sum());
  }

  private boolean stream(@Nullable GroupedTable grouped, ResultWriter writer) {
    progress.follow(
        () ->
            counter.state(
                OptionalDouble.of(
                    rejects != null
                        ? (double) counter.rowsSent() / Math.max(1, table.rows())
                        : grouped == null ? table.progress() : grouped.progress())));
    AtomicBoolean complete = new AtomicBoolean();
    apply(
        grouped == null ? table : grouped,
        Place.ALL,
        (result, mayChange) -> complete.set(writer.stream(result, mayChange)));
    return complete.get();
  }

  private boolean inParts(
      @Nullable GroupedTable grouped, ResultWriter writer, Output target, int workers) {
    try (ParallelRun run = new ParallelRun(workers, allocator)) {
      progress.follow(
          () ->
              run.inputRows() == 0
                  ? new State("Reading", OptionalDouble.of(table.progress()), 0)
                  : counter.state(
                      OptionalDouble.of((double) counter.rowsSent() / run.inputRows())));
      ParallelRun.PartFunction function =
          (part, place, sink) -> apply(part, place, (result, unused) -> sink.accept(result));
      List<Collected> results =
          grouped == null
              ? run.run(table, function)
              : run.run(grouped, grouped::partStarts, function);
      try (Joined result = writer.join(results)) {
        progress.follow(
            () -> new State("Writing", OptionalDouble.of(result.progress()), rows.sum()));
        return target.write(result, true);
      }
    } catch (InterruptedException interrupt) {
      throw Failure.ofInterrupt();
    }
  }

  /** The consumer gets the result, and whether its schema may change. Reading it sends the part. */
  private void apply(BatchCursor part, Place place, BiConsumer<BatchCursor, Boolean> consumer) {
    if (rejects != null) {
      try (RejectingReader result =
          new RejectingReader(call, part, batchRows, new Restarts(place, rejects), allocator)) {
        // Each session infers its own schema.
        consumer.accept(result, call.udf().outputSchema().isEmpty());
        rows.add(result.rows());
      }
      return;
    }
    WorkerSession session = sessions.open(call, place, table.rows());
    Unanswered unanswered = new Unanswered(place.firstRow());
    Set<Addition> agreed = call.agreed(session);
    boolean hasReceipts = agreed.contains(Addition.RECEIPTS);
    BatchFeed feed =
        keys == null
            ? call.feed(session, part, batchRows, allocator)
            : call.feedGroups(session, part, keys, batchRows, allocator);
    feed.counting(
        sent -> {
          counter.sent(sent);
          if (hasReceipts) {
            unanswered.add(sent);
          }
        });
    try (BatchReader result =
        call.read(session, feed, () -> false, receipt -> unanswered.removeFirst(), allocator)) {
      consumer.accept(
          Batches.of(result, () -> nextCounted(result), () -> {}),
          agreed.contains(Addition.SCHEMA_CHANGES));
      rows.add(result.rows());
    } catch (UdfException failure) {
      throw unanswered.explain(failure);
    } finally {
      sessions.end(session);
    }
  }

  private boolean nextCounted(BatchReader result) {
    boolean found = result.next();
    if (found) {
      counter.returned();
    }
    return found;
  }

  /** Gives one part a new session after each failure. */
  private final class Restarts implements RejectingReader.Owner {
    private final Place place;
    private final Rejects target;

    Restarts(Place place, Rejects target) {
      this.place = place;
      this.target = target;
    }

    @Override
    public WorkerSession open(long firstRow) {
      return sessions.open(
          call,
          new Place(place.number(), place.count(), place.firstRow() + firstRow),
          table.rows());
    }

    @Override
    public void end(WorkerSession session) {
      sessions.end(session);
    }

    @Override
    public void finish() {
      sessions.finish(place);
    }

    @Override
    public void advance(long done) {
      counter.sent(done);
      counter.returned();
    }

    @Override
    public void reject(BatchCursor row, long number, String reason) {
      target.add(place.firstRow(), row, place.firstRow() + number, reason);
    }
  }
}
