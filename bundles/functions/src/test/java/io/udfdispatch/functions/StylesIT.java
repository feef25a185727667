package io.udfdispatch.functions;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.api.Command;
import io.udfdispatch.api.Udf;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.api.WorkerSpecification;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.Types.MinorType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Functions that do not take one row, and workers other than the default. */
class StylesIT extends OnPlatform {
  private static final List<Trip> TRIPS =
      IntStream.range(1, 300).mapToObj(number -> new Trip(number, number / 2.0)).toList();

  record Trip(double fare, double tip) {}

  record Total(double total, int batchRows) {}

  private static void assertTotals(List<Total> totals) {
    assertThat(totals)
        .map(Total::total)
        .isEqualTo(TRIPS.stream().map(t -> t.fare + t.tip).toList());
  }

  @Test
  void aFrameSeesOtherCallsOnlyAfterBatched() {
    String source =
        """
        import pandas as pd
        def f(trips: pd.DataFrame):
            assert len(trips)
            return trips.assign(total=trips.fare + trips.tip, batch_rows=len(trips))
        """;
    List<Total> alone = open(source, Trip.class, Total.class).callAll(TRIPS);
    List<Total> together = open(python(source).batched(), Trip.class, Total.class).callAll(TRIPS);
    assertTotals(alone);
    assertTotals(together);
    assertThat(alone).allMatch(total -> total.batchRows == 1);
    assertThat(together).anyMatch(total -> total.batchRows > 1);
  }

  @Test
  void theColumnThatAFrameAddsIsTheResult() {
    FunctionBuilder example = functions.python(Path.of("../../examples/tips.py"), "tip_percent");
    assertThat(open(example, Trip.class, Double.class).call(new Trip(10, 2))).isEqualTo(20);
  }

  @Test
  void aBatchedResultWhoseIndexShowsAnotherOrderIsRefused() {
    for (String hint : List.of("fare: pd.Series", "fare: pd.DataFrame")) {
      String source = "import pandas as pd\ndef f(%s): return fare[::-1]".formatted(hint);
      var handle = open(python(source).batched().workers(1), Double.class, Double.class);
      assertThat(failure(() -> handle.callAll(Collections.nCopies(300, 1.0))))
          .hasMessageContaining("another order");
    }
  }

  @Test
  void aColumnMayChangeItsTypeFromCallToCall() {
    var handle =
        open("def f(code: pa.Array): return [eval(code[0].as_py())]", String.class, Double.class);
    assertThat(handle.callAll(List.of("None", "1", "0.5", "Decimal('0.25')")))
        .containsExactly(null, 1.0, 0.5, 0.25);
    assertThat(failure(() -> handle.call("'x'")))
        .hasMessageContaining("\"x\", which Double cannot hold");
    assertThat(failure(() -> handle.call("2**53 + 1"))).hasMessageContaining("9007199254740993");
  }

  @Test
  void tooFewOrTooManyRowsAreAnError() {
    var handle =
        open(
            "def f(b: pa.Table): return b.take([0] * b[0][0].as_py() or pa.array([], 'int8'))",
            Long.class,
            Long.class);
    assertThat(failure(() -> handle.call(0L))).hasMessageContaining("0 rows for 1 call");
    assertThat(failure(() -> handle.call(2L))).hasMessageContaining("2 rows for 1 call");
    assertThat(handle.call(1L)).isEqualTo(1);
  }

  @Test
  void anIteratorGetsASessionForEachBatch() {
    String source = "def f(all: typing.Iterator[pa.RecordBatch]): yield from list(all)";
    assertThat(open(python(source).batched(), Trip.class, Trip.class).callAll(TRIPS))
        .isEqualTo(TRIPS);
  }

  @Test
  void theCallsOfAnAsyncFunctionOverlapAndFailAlone() {
    String source =
        """
        running = set()
        async def f(n: int) -> int:
            if n == 20: raise asyncio.CancelledError()
            if n == 21: await asyncio.sleep(600)
            running.add(n)
            await asyncio.sleep(0.05)
            seen = len(running)
            running.discard(n)
            return seen + 0 // n
        """;
    var handle = open(python(source).workers(1), Integer.class, Integer.class);
    var calls = IntStream.range(0, 22).mapToObj(handle::callAsync).toList();
    assertThat(failure(calls.get(20)).errorClass()).contains("CancelledError");
    assertThat(failure(calls.get(0)).traceback().orElseThrow()).contains("0 // n");
    assertThat(calls.subList(1, 20))
        .allMatch(call -> call.join() > 0)
        .anyMatch(call -> call.join() > 1);
    assertThat(calls.get(21).cancel(true)).isTrue();
  }

  @Test
  void aJavaFunctionIsConstructedOnce() {
    String source =
        """
        import io.udfdispatch.worker.*;
        import org.apache.arrow.vector.*;
        public class Count implements BatchFunction {
          long calls;
          public Count(long start) { calls = start; }
          public VectorSchemaRoot apply(VectorSchemaRoot batch, FunctionContext context) {
            BigIntVector column = (BigIntVector) batch.getVector("value");
            column.set(0, ++calls / column.get(0));
            return batch;
          }
        }
        """;
    var handle =
        open(
            functions.java(write("Count.java", source)).parameter("start", 10).workers(1),
            Long.class,
            Integer.class);
    assertThat(handle.call(1L)).isEqualTo(11);
    assertThat(failure(() -> handle.call(0L))).hasMessageContaining("Count.java:8");
    assertThat(handle.call(1L)).isEqualTo(13);
  }

  @Test
  void aWorkerOfOnesOwnTakesAnyUdf() {
    String script =
        Path.of("../../workers/python/target/udf-python/udf_worker.py").toAbsolutePath().toString();
    WorkerSpecification worker =
        WorkerSpecification.builder()
            .runner(Command.of(System.getenv("VIRTUAL_ENV") + "/bin/python", script))
            .supportsReuse(true)
            .build();
    Udf udf = Udf.builder("python-source", "def f(tip: float): return tip".getBytes(UTF_8)).build();
    assertThat(open(functions.worker(worker, udf), Trip.class, Double.class).call(new Trip(1, 2)))
        .isEqualTo(2);
  }

  @Test
  @Tag("node")
  void aWorkerWithoutOurAdditionsGetsTheRecordsSchema() {
    WorkerSpecification worker =
        WorkerSpecification.builder()
            .runner(
                Command.of(
                    "node",
                    Path.of("../../examples/worker/worker.mjs").toAbsolutePath().toString()))
            .property(WorkerSpecification.TRANSPORT, "stdio")
            .supportsReuse(true)
            .build();
    Udf udf = Udf.builder("javascript", "(batch) => batch".getBytes(UTF_8)).build();
    assertThat(open(functions.worker(worker, udf).batched(), Trip.class, Trip.class).callAll(TRIPS))
        .isEqualTo(TRIPS);
    assertThat(
            failure(
                () ->
                    open(functions.worker(worker, udf).parameter("a", 1), Trip.class, Trip.class)))
        .hasMessageContaining("takes no parameters");
  }

  @Test
  @Tag("bubblewrap")
  void theSandboxTakesRowsAndColumns() {
    for (String hint : List.of("float", "pa.Array")) {
      var handle =
          open(
              python("def f(tip: " + hint + "): return tip").dispatcher("sandbox"),
              Trip.class,
              Double.class);
      assertThat(handle.callAll(Collections.nCopies(3, new Trip(1, 2))))
          .containsExactly(2.0, 2.0, 2.0);
    }
    assertThat(activity.sessions)
        .allMatch(session -> session.factory().orElseThrow().name().equals("sandbox"));
  }

  @Test
  void vectorsGoInAndOut() {
    Schema numbers = new Schema(List.of(Field.nullable("n", MinorType.BIGINT.getType())));
    String source = "def f(batch): return iter([batch] * batch[0][0].as_py())";
    try (BufferAllocator allocator = new RootAllocator();
        VectorSchemaRoot input = VectorSchemaRoot.create(numbers, allocator);
        var handle = python(source).openVectors(numbers, allocator)) {
      for (int copies : new int[] {1, 3, 0}) {
        ((BigIntVector) input.getVector(0)).setSafe(0, copies);
        input.setRowCount(1);
        var call = handle.callAsync(input);
        input.clear();
        try (VectorSchemaRoot output = call.join()) {
          assertThat(output.contentToTSVString()).isEqualTo("n\n" + (copies + "\n").repeat(copies));
        }
      }
      assertThat(failure(() -> handle.call(VectorSchemaRoot.of())).kind()).isEqualTo(Kind.INPUT);
    }
  }
}
