package io.udfdispatch.itests.felix;

import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.api.DispatcherManager;
import io.udfdispatch.api.Input;
import io.udfdispatch.api.InputSource;
import io.udfdispatch.api.Udf;
import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.api.WorkerSession;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.fixtures.TestJar;
import java.util.stream.LongStream;

/**
 * An open session of a function that triples numbers, with input for it and a check of its rows.
 */
final class Tripling implements AutoCloseable {
  static final int ROWS = 20_000;
  private static final String TRIPLE =
      """
      import io.udfdispatch.worker.*;
      import org.apache.arrow.vector.*;

      public class Triple implements BatchFunction {
        public VectorSchemaRoot apply(VectorSchemaRoot input, FunctionContext context) {
          BigIntVector numbers = (BigIntVector) input.getVector(0);
          BigIntVector tripled = new BigIntVector("n", context.allocator());
          for (int row = 0; row < input.getRowCount(); row++) {
            tripled.setSafe(row, 3 * numbers.get(row));
          }
          tripled.setValueCount(input.getRowCount());
          return VectorSchemaRoot.of(tripled);
        }
      }
      """;

  /** Compiled here, which spares each new worker from loading the compiler. */
  private static final byte[] JAR =
      new TestJar().compiled("Triple", TRIPLE, System.getProperty("worker.jar")).bytes();

  final WorkerSession session;
  private long sent;
  private long received;

  Tripling(DispatcherManager manager, WorkerSpecification.Builder worker) {
    this(manager, worker, 0);
  }

  /** Sessions that count from different numbers would notice each other's rows. */
  Tripling(DispatcherManager manager, WorkerSpecification.Builder worker, long first) {
    this(manager, worker, WorkerScope.DEFAULT, first);
  }

  private Tripling(
      DispatcherManager manager,
      WorkerSpecification.Builder worker,
      WorkerScope scope,
      long first) {
    Udf triple =
        Udf.builder("java-jar", JAR)
            .name("Triple")
            .inputSchema(Longs.schema())
            .outputSchema(Longs.schema())
            .build();
    session = manager.open(worker.build(), scope, triple);
    sent = first;
    received = first;
  }

  /** Of the bundle that serves it. */
  String version() {
    return session.dispatcher().factory().version();
  }

  /** Streams that many batches through it, and leaves it open. */
  Tripling stream(int batches) {
    long end = sent + (long) batches * ROWS;
    InputSource input =
        () ->
            sent == end ? Input.AFTER_OUTPUT : Longs.encode(rows((sent += ROWS) - ROWS).toArray());
    for (; received < end; received += ROWS) {
      assertThat(Longs.decode(session.pull(input).orElseThrow()))
          .isEqualTo(rows(received).map(number -> 3 * number).toArray());
    }
    return this;
  }

  void finish() {
    assertThat(session.pull(() -> Input.END)).isEmpty();
    assertThat(session.outcome().orElseThrow().failure()).isEmpty();
  }

  /** Runs a whole session, and returns the version of the bundle that served it. */
  static String run(DispatcherManager manager, WorkerSpecification.Builder worker) {
    return run(manager, worker, WorkerScope.DEFAULT);
  }

  static String run(
      DispatcherManager manager, WorkerSpecification.Builder worker, WorkerScope scope) {
    try (Tripling tripling = new Tripling(manager, worker, scope, 0)) {
      tripling.stream(2).finish();
      return tripling.version();
    }
  }

  private static LongStream rows(long first) {
    return LongStream.range(first, first + ROWS);
  }

  @Override
  public void close() {
    session.close();
  }
}
