package io.udfdispatch.cli.run;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.udfdispatch.api.DispatcherInfo;
import io.udfdispatch.api.InputBatch;
import io.udfdispatch.api.InputSource;
import io.udfdispatch.api.Outcome;
import io.udfdispatch.api.Udf;
import io.udfdispatch.api.WorkerSession;
import io.udfdispatch.arrow.Schemas;
import io.udfdispatch.arrow.call.ArrowCall;
import io.udfdispatch.arrow.call.BatchFeed;
import io.udfdispatch.arrow.call.BatchReader;
import io.udfdispatch.cli.TestTables;
import io.udfdispatch.cli.failure.Failure;
import io.udfdispatch.tables.Batches;
import io.udfdispatch.tables.input.TableInput;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Calls to a worker that knows only Spark's protocol, and accepts neither addition. */
class FunctionCallTest {
  @TempDir Path folder;
  private final BufferAllocator allocator = new RootAllocator();
  private final List<Integer> messageSizes = new ArrayList<>();
  private final List<Integer> batchRows = new ArrayList<>();
  private UnaryOperator<ByteBuffer> answer = UnaryOperator.identity();

  @AfterEach
  void noMemoryIsLeft() {
    allocator.close();
  }

  private List<String> run(String name, String text, String returns, int maxRows)
      throws IOException {
    Path file = Files.writeString(folder.resolve(name), text);
    try (Batches table =
        TableInput.open(TestTables.input(file), 100_000, 0, allocator, note -> {})) {
      ArrowCall call =
          new ArrowCall(
              Udf.builder("echo", new byte[0]),
              table.schema(),
              returns == null ? null : ColumnList.parse(returns),
              new DataErrors(returns != null));
      assertThat(Schemas.decode(call.udf().inputSchema().orElseThrow())).isEqualTo(table.schema());
      List<String> rows = new ArrayList<>();
      PlainSession session = new PlainSession();
      try (BatchReader result =
          call.read(
              session,
              call.feed(session, table, maxRows, allocator),
              () -> false,
              receipt -> {},
              allocator)) {
        while (result.next()) {
          batchRows.add(result.root().getRowCount());
          rows.addAll(TestTables.rows(result.root()));
        }
      }
      return rows;
    }
  }

  @Test
  void batchesAreCutByRows() throws IOException {
    String lines =
        "{\"a\":[1],\"b\":{\"c\":true}}\n{\"a\":[]}\n{\"a\":[2,3],\"b\":{\"c\":false}}\n";
    assertThat(run("t.jsonl", lines, "a bigint[], b struct(c boolean)", 2))
        .containsExactly("[1]|{\"c\":true}", "[]|null", "[2,3]|{\"c\":false}");
    assertThat(batchRows).containsExactly(2, 1);
  }

  @Test
  void batchesAreCutByBytesAndALargerRowGoesAlone() throws IOException {
    List<String> rows = new ArrayList<>();
    for (int row = 0; row < 200; row++) {
      rows.add(row + "x".repeat(row == 77 ? 5 << 20 : 50_000));
    }
    assertThat(run("t.csv", "a\n" + String.join("\n", rows), "a varchar", 1000).equals(rows))
        .isTrue();
    assertThat(IntStream.range(0, batchRows.size()))
        .filteredOn(batch -> messageSizes.get(batch) > BatchFeed.MAX_MESSAGE_BYTES)
        .map(batchRows::get)
        .containsExactly(1);
    assertThat(batchRows).hasSizeLessThan(25);
  }

  @Test
  void theResultsColumnsMustBeDeclared() {
    assertThatThrownBy(() -> run("t.csv", "a\n1\n", null, 10))
        .isInstanceOfSatisfying(Failure.class, failure -> assertThat(failure.report()).isEqualTo(2))
        .hasMessageContaining("--returns input");
  }

  @Test
  void outputWithOtherColumnsIsTheWorkersFailure() {
    assertThatThrownBy(() -> run("t.csv", "a\n1\n", "a bigint, b varchar", 10))
        .isInstanceOfSatisfying(Failure.class, failure -> assertThat(failure.report()).isEqualTo(1))
        .hasMessageContainingAll("does not fit its schema", "--returns");
  }

  @Test
  void garbageIsTheWorkersFailure() {
    answer = message -> UTF_8.encode("Hello, this is not Arrow");
    assertThatThrownBy(() -> run("t.csv", "a\n1\n", "a bigint", 10))
        .isInstanceOf(Failure.class)
        .hasMessageContainingAll("worker's output", "Malformed Arrow message");
  }

  private final class PlainSession implements WorkerSession {
    @Override
    public Optional<ByteBuffer> pull(InputSource input) {
      if (!(input.next() instanceof InputBatch batch)) {
        return Optional.empty();
      }
      ByteBuffer message = ByteBuffer.allocate(batch.size());
      batch.writeTo(message);
      messageSizes.add(batch.size());
      return Optional.of(answer.apply(message.flip()));
    }

    @Override
    public Optional<ByteBuffer> initData() {
      return Optional.empty();
    }

    @Override
    public Optional<Outcome> outcome() {
      return Optional.empty();
    }

    @Override
    public DispatcherInfo dispatcher() {
      throw new UnsupportedOperationException();
    }

    @Override
    public void cancel() {}

    @Override
    public void close() {}
  }
}
