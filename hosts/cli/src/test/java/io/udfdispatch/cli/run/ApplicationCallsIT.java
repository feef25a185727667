package io.udfdispatch.cli.run;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.api.Command;
import io.udfdispatch.api.Udf;
import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.api.WorkerSession;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.arrow.session.VectorFunction;
import io.udfdispatch.arrow.session.VectorResult;
import io.udfdispatch.arrow.session.VectorSource;
import io.udfdispatch.cli.TestTables;
import io.udfdispatch.embedded.Platform;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.PrimitiveIterator;
import java.util.stream.LongStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.Types.MinorType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** An application gets groups and rejects from the code that the command uses. */
@Tag("python")
class ApplicationCallsIT {
  private static final Schema NUMBERS =
      new Schema(List.of(Field.nullable("n", MinorType.BIGINT.getType())));

  private final BufferAllocator allocator = new RootAllocator();
  private final Platform platform = Platform.start();
  private final VectorSchemaRoot reused = VectorSchemaRoot.create(NUMBERS, allocator);

  @AfterEach
  void nothingIsLeft() {
    platform.close();
    reused.close();
    allocator.close();
  }

  private static Udf.Builder python(String source) {
    return Udf.builder("python-source", ("import os, pyarrow as pa\n" + source).getBytes(UTF_8));
  }

  private WorkerSession open(Udf function) {
    Command runner =
        Command.of(
            System.getenv("VIRTUAL_ENV") + "/bin/python",
            Path.of("target/udf/workers/python/udf_worker.py").toAbsolutePath().toString());
    return platform
        .manager()
        .open(
            WorkerSpecification.builder().runner(runner).supportsReuse(true).build(),
            WorkerScope.DEFAULT,
            function);
  }

  /** In batches of two, which share their memory. */
  private VectorSource source(long... numbers) {
    PrimitiveIterator.OfLong rest = LongStream.of(numbers).iterator();
    return () -> {
      int rows = 0;
      while (rows < 2 && rest.hasNext()) {
        ((BigIntVector) reused.getVector(0)).setSafe(rows++, rest.nextLong());
      }
      reused.setRowCount(rows);
      return Optional.of(reused).filter(batch -> batch.getRowCount() > 0);
    };
  }

  private static List<String> rowsOf(VectorResult result) {
    try (result) {
      List<String> rows = new ArrayList<>();
      for (var batch = result.next(); batch.isPresent(); batch = result.next()) {
        rows.addAll(TestTables.rows(batch.get()));
      }
      return rows;
    }
  }

  @Test
  void aGroupMaySpanBatches() {
    Udf.Builder sizes =
        python("def f(rows: pa.Table, more: int): return pa.table({'size': [len(rows) + more]})");
    VectorFunction function =
        VectorFunction.of(sizes, NUMBERS).groupedBy(List.of("n")).withParameter("more", "10");
    try (WorkerSession session = open(function.udf())) {
      assertThat(rowsOf(function.apply(session, source(7, 7, 7, 3, 5, 5), allocator)))
          .containsExactly("13", "11", "12");
    }
  }

  @Test
  void rejectingLeavesNoStateForTheNextCall() {
    String counting = "seen = []\ndef n(n: int): return seen.append(1 // n) or len(seen)";
    VectorFunction function = VectorFunction.of(python(counting), NUMBERS, NUMBERS);
    for (int call = 0; call < 2; call++) {
      VectorResult result =
          function.applyRejecting(this::open, source(1, 0, 1), row -> {}, allocator);
      assertThat(rowsOf(result)).containsExactly("1", "2");
    }
  }

  @Test
  void rowsThatRaiseOrCrashAreLeftOut() {
    VectorFunction function =
        VectorFunction.of(
            python("def n(n: int): return os._exit(1) if n == 9 else 10 // n"), NUMBERS, NUMBERS);
    List<String> rejected = new ArrayList<>();
    VectorResult result =
        function.applyRejecting(
            this::open,
            source(1, 9, 0, 2, 5),
            row -> rejected.add(row.index() + " " + TestTables.rows(row.values())),
            allocator);
    assertThat(rowsOf(result)).containsExactly("10", "5", "2");
    assertThat(rejected).containsExactly("1 [9]", "2 [0]");
  }
}
