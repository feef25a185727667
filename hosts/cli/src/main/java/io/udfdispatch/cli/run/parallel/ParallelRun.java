package io.udfdispatch.cli.run.parallel;

import io.udfdispatch.arrow.call.BatchCursor;
import io.udfdispatch.support.Folders;
import io.udfdispatch.tables.Batches;
import io.udfdispatch.tables.arrow.Spool;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;

/**
 * One table, cut into parts that a function works on at once. It owns the threads and the spools.
 */
public final class ParallelRun implements AutoCloseable {
  /** A part holds whole batches, so parts are of similar size only if each has several. */
  private static final int BATCHES_PER_PART = 8;

  /** Which of how many parts this is, from 0, and the number of its first row. */
  public record Place(int number, int count, long firstRow) {
    public static final Place ALL = new Place(0, 1, 0);
  }

  /** Applies the function to one part, on a thread of its own. An interrupt must end it. */
  @FunctionalInterface
  public interface PartFunction {
    void apply(BatchCursor part, Place place, Consumer<BatchCursor> result);
  }

  private final int workers;
  private final BufferAllocator allocator;
  private final List<Spool> spools = new ArrayList<>();
  private final Tasks parts = new Tasks("part");
  private volatile long inputRows;

  public ParallelRun(int workers, BufferAllocator allocator) {
    this.workers = workers;
    this.allocator = allocator;
  }

  /** The rows of the table, or 0 while it is still being read. For any thread. */
  public long inputRows() {
    return inputRows;
  }

  /**
   * Reads the table, waits for every part, and returns their results in order. The first part that
   * fails ends the wait, and {@link #close} then ends the others.
   */
  public List<Collected> run(BatchCursor table, PartFunction function) throws InterruptedException {
    Spool input = spoolInput(table);
    return run(input, bounds(input), function);
  }

  /** The same, for a table that knows where it may be cut once it has been read. */
  public List<Collected> run(
      BatchCursor table, Supplier<List<Long>> partStarts, PartFunction function)
      throws InterruptedException {
    Spool input = newSpool();
    input.addAll(table, Integer.MAX_VALUE);
    return run(
        input,
        Stream.concat(partStarts.get().stream(), Stream.of(Long.MAX_VALUE)).toList(),
        function);
  }

  private List<Collected> run(Spool input, List<Long> bounds, PartFunction function)
      throws InterruptedException {
    inputRows = input.rows();
    List<Collected> results = new ArrayList<>();
    for (int part = 0; part < bounds.size() - 1; part++) {
      long from = bounds.get(part);
      long to = bounds.get(part + 1);
      Place place = new Place(part, bounds.size() - 1, from);
      Collected result = new Collected(allocator);
      spools.add(result.spool());
      results.add(result);
      parts.start(
          () -> {
            try (Batches rows = input.read(from, to)) {
              function.apply(rows, place, result::addAll);
            }
          });
    }
    parts.await();
    input.close();
    return results;
  }

  private Spool spoolInput(BatchCursor table) {
    Spool whole = newSpool();
    whole.addAll(table, Integer.MAX_VALUE);
    long wanted = (long) workers * BATCHES_PER_PART;
    if (whole.batchStarts().count() >= wanted) {
      return whole;
    }
    Spool finer = newSpool();
    try (Batches again = whole.read(0, Long.MAX_VALUE)) {
      finer.addAll(again, (int) Math.max(1, whole.rows() / wanted));
    }
    whole.close();
    return finer;
  }

  /** The first row of each part, then the end. No part is empty, unless the table is. */
  private List<Long> bounds(Spool input) {
    LongStream later =
        LongStream.range(1, workers)
            .flatMap(
                part ->
                    input
                        .batchStarts()
                        .filter(row -> row >= part * input.rows() / workers)
                        .limit(1))
            .filter(row -> row > 0 && row < input.rows())
            .distinct();
    return Stream.of(LongStream.of(0), later, LongStream.of(Long.MAX_VALUE))
        .flatMap(LongStream::boxed)
        .toList();
  }

  private Spool newSpool() {
    Spool spool = new Spool(Folders.temp(), allocator);
    spools.add(spool);
    return spool;
  }

  @Override
  public void close() {
    parts.close();
    spools.forEach(Spool::close);
  }
}
