package io.udfdispatch.benchmarks.echo;

import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.api.WorkerSession;
import io.udfdispatch.arrow.session.VectorFunction;
import io.udfdispatch.arrow.session.VectorResult;
import io.udfdispatch.arrow.session.VectorSource;
import io.udfdispatch.benchmarks.measure.Side;
import io.udfdispatch.support.Deadline;
import java.time.Duration;
import java.util.Optional;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.VectorSchemaRoot;

/** The same echo on Arrow's vectors. Its figure is bytes a second in each direction. */
public record VectorEcho(DispatcherEcho below, int batchBytes) implements Side {
  @Override
  public double round(Duration time) {
    int rows = batchBytes / Long.BYTES;
    VectorFunction function =
        VectorFunction.of(below.identity().toBuilder(), Batch.SCHEMA, Batch.SCHEMA);
    try (BufferAllocator allocator = new RootAllocator();
        VectorSchemaRoot input = VectorSchemaRoot.create(Batch.SCHEMA, allocator)) {
      BigIntVector numbers = (BigIntVector) input.getVector(0);
      for (int row = 0; row < rows; row++) {
        numbers.setSafe(row, 0);
      }
      input.setRowCount(rows);
      long start = System.nanoTime();
      Deadline end = Deadline.after(time);
      // Each batch has its number in its first row.
      VectorSource source =
          () -> {
            numbers.set(0, numbers.get(0) + 1);
            return numbers.get(0) > 1 && end.hasPassed() ? Optional.empty() : Optional.of(input);
          };
      long answers = 0;
      try (WorkerSession session =
              below.manager().open(below.worker(), WorkerScope.DEFAULT, function.udf());
          VectorResult result = function.apply(session, source, allocator)) {
        for (var batch = result.next(); batch.isPresent(); batch = result.next()) {
          if (((BigIntVector) batch.get().getVector(0)).get(0) != ++answers) {
            throw new IllegalStateException(
                "Answer " + answers + " is not the batch that was sent.");
          }
        }
      }
      return answers * 1e9 * batchBytes / (System.nanoTime() - start);
    }
  }
}
