package io.udfdispatch.itests.lifetime;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.api.Input;
import io.udfdispatch.api.InputBatch;
import io.udfdispatch.api.InputSource;
import io.udfdispatch.api.Udf;
import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.api.WorkerSession;
import io.udfdispatch.embedded.Platform;
import io.udfdispatch.fixtures.Background;
import io.udfdispatch.fixtures.Census;
import io.udfdispatch.fixtures.Numbers;
import java.io.IOException;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The process dispatcher's memory, with our workers. Only Linux has it. */
@Tag("linux")
class SharedMemoryIT extends OnPlatform {
  private static final int MIB_OF_ROWS = 1 << 17;

  private static final String JAVA_HOARDER =
      """
      import io.udfdispatch.worker.*;
      import java.util.*;
      import java.util.function.Consumer;
      import org.apache.arrow.vector.*;
      public class F implements StreamFunction {
        public void apply(Iterable<VectorSchemaRoot> input, Consumer<VectorSchemaRoot> output, FunctionContext context) {
          List<VectorSchemaRoot> kept = new ArrayList<>();
          for (VectorSchemaRoot batch : input) {
            kept.add(batch.slice(0));
          }
          kept.forEach(output);
        }
      }
      """;

  private static final String PYTHON_HOARDER =
      """
      from collections.abc import Iterator
      import pyarrow as pa
      def f(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
          yield from list(batches)
      """;

  /** How many batches went each way through memory that is not the heap. */
  private record Shared(int in, int out) {}

  /** Checks every row of an echo. */
  private static Shared stream(WorkerSession session, int batches, int rows) {
    Numbers numbers = new Numbers(0, batches, rows);
    AtomicInteger in = new AtomicInteger();
    InputSource input =
        () -> numbers.next() instanceof InputBatch batch ? watched(batch, in) : Input.END;
    int out = 0;
    long expected = 0;
    try (session) {
      for (var batch = session.pull(input); batch.isPresent(); batch = session.pull(input)) {
        out += batch.get().isDirect() ? 1 : 0;
        for (LongBuffer column = Numbers.read(batch.get()); column.hasRemaining(); expected++) {
          if (column.get() != expected) {
            throw new AssertionError("Row " + expected + " is wrong.");
          }
        }
      }
    }
    assertThat(expected).isEqualTo((long) batches * rows);
    return new Shared(in.get(), out);
  }

  private static InputBatch watched(InputBatch batch, AtomicInteger direct) {
    return new InputBatch() {
      @Override
      public int size() {
        return batch.size();
      }

      @Override
      public void writeTo(ByteBuffer target) {
        direct.addAndGet(target.isDirect() ? 1 : 0);
        batch.writeTo(target);
      }
    };
  }

  /** This process's descriptors of shared memory. */
  private static List<Path> memory() throws IOException {
    List<Path> found = new ArrayList<>();
    try (Stream<Path> descriptors = Files.list(Path.of("/proc/self/fd"))) {
      for (Path descriptor : descriptors.toList()) {
        try {
          if (Files.readSymbolicLink(descriptor).toString().contains("udf-memory")) {
            found.add(descriptor);
          }
        } catch (NoSuchFileException e) {
          // It has been closed since.
        }
      }
    }
    return found;
  }

  @ParameterizedTest
  @EnumSource
  void largeBatchesAreSharedAndOthersTakeThePipe(Language language) {
    Supplier<WorkerSession> echo = () -> open(language.worker(), A, language.echo());
    assertThat(stream(echo.get(), 300, MIB_OF_ROWS)).isEqualTo(new Shared(300, 300));
    assertThat(stream(echo.get(), 20_000, 10)).isEqualTo(new Shared(0, 0));
    assertThat(stream(echo.get(), 6, 17 * MIB_OF_ROWS)).isEqualTo(new Shared(6, 6));
    assertThat(stream(echo.get(), 50, MIB_OF_ROWS)).isEqualTo(new Shared(50, 50));
    assertThat(states()).hasSize(1);
  }

  @ParameterizedTest
  @EnumSource
  void aBatchBeyondTheRoomForGrowthTakesThePipe(Language language) {
    settings.set("sharedMemoryBytes", 1 << 20);
    Supplier<WorkerSession> echo = () -> open(language.worker(), A, language.echo());
    assertThat(stream(echo.get(), 1, 7 * MIB_OF_ROWS)).isEqualTo(new Shared(1, 1));
    assertThat(stream(echo.get(), 2, 9 * MIB_OF_ROWS)).isEqualTo(new Shared(0, 0));
  }

  @ParameterizedTest
  @EnumSource
  void aFunctionMayKeepMoreBatchesThanTheMemoryHolds(Language language) {
    Udf.Builder hoarder =
        language == Language.JAVA
            ? Workers.function("java-source", JAVA_HOARDER.getBytes(UTF_8))
            : Workers.pythonFunction(PYTHON_HOARDER);
    assertThat(stream(open(language.worker(), A, hoarder), 64, MIB_OF_ROWS).in()).isGreaterThan(32);
    assertThat(stream(open(language.worker(), A, language.echo()), 40, MIB_OF_ROWS))
        .isEqualTo(new Shared(40, 40));
  }

  @ParameterizedTest
  @EnumSource
  void abandonedSessionsLeaveAllTheMemoryForTheNext(Language language) {
    for (int round = 0; round < 30; round++) {
      try (WorkerSession session = open(language.worker(), A, language.echo())) {
        session.pull(new Numbers(0, 100, MIB_OF_ROWS));
      }
    }
    assertThat(stream(open(language.worker(), A, language.echo()), 40, MIB_OF_ROWS))
        .isEqualTo(new Shared(40, 40));
    assertThat(states()).hasSize(1);
  }

  @Test
  void aWorkerWhoseMemoryIsOnLoanToCancelledSessionsIsReplaced() {
    Supplier<WorkerSession> echo = () -> open(Language.PYTHON.worker(), A, python(ECHO));
    List<WorkerSession> sessions = new ArrayList<>();
    List<ByteBuffer> lent = new ArrayList<>();
    for (int round = 0; round < 20; round++) {
      WorkerSession session = echo.get();
      lent.add(session.pull(new Numbers(round, 1, MIB_OF_ROWS)).orElseThrow());
      sessions.add(session);
      session.cancel();
      eventually(() -> assertThat(manager().snapshot().sessions()).isEmpty());
    }

    assertThat(lent).allMatch(ByteBuffer::isDirect);
    for (int round = 0; round < lent.size(); round++) {
      assertThat(Numbers.read(lent.get(round)).get(0)).isEqualTo(round);
    }
    sessions.forEach(WorkerSession::close);
    manager().release(A);
    eventually(() -> assertThat(memory()).isEmpty());
  }

  @Test
  void aLateReaderNeverSeesAnotherSessionsRows() {
    Supplier<WorkerSession> echo = () -> open(Language.PYTHON.worker(), A, python(ECHO));
    WorkerSession closed = echo.get();
    ByteBuffer lent = closed.pull(new Numbers(5, 1, MIB_OF_ROWS)).orElseThrow();
    Background.run(closed::close).get();

    for (int round = 0; round < 20; round++) {
      try (WorkerSession next = echo.get()) {
        next.pull(new Numbers(6, 1, MIB_OF_ROWS));
      }
    }

    assertThat(Numbers.read(lent).get(0)).isEqualTo(5);
  }

  @Test
  void afterAnotherThreadsCloseAllMemoryButTheLentBatchGoesWithoutACollection() throws IOException {
    WorkerSession session = open(Language.PYTHON.worker(), A, python(ECHO));
    ByteBuffer lent = session.pull(new Numbers(5, 1, MIB_OF_ROWS)).orElseThrow();
    // Keeps the file in reach of stat.
    Process holder =
        new ProcessBuilder("sleep", "600").redirectInput(memory().get(0).toFile()).start();
    try {
      Background.run(session::close).get();
      manager().release(A);

      eventually(() -> assertThat(memory()).isEmpty());
      Process stat =
          new ProcessBuilder("stat", "-L", "-c", "%b", "/proc/" + holder.pid() + "/fd/0").start();
      long blocks = Long.parseLong(stat.inputReader().readLine());
      assertThat(blocks * 512).isBetween(1L << 20, 2L << 20);
    } finally {
      holder.destroyForcibly().onExit().join();
    }
    LongBuffer rows = Numbers.read(lent);
    assertThat(List.of(rows.get(0), rows.get(MIB_OF_ROWS - 1)))
        .containsExactly(5L, 4L + MIB_OF_ROWS);
    Reference.reachabilityFence(session);
  }

  @Test
  void aForkedChildKeepsItsBatchWhileTheFunctionReadsOn() {
    String forking =
        """
        import os
        from collections.abc import Iterator
        import pyarrow as pa
        def f(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            wait, go = os.pipe()
            first = next(batches)
            child = os.fork()
            if child == 0:
                os.read(wait, 1)
                os._exit(first["n"][1].as_py() != 1)
            yield first
            del first
            yield from batches
            os.write(go, b"!")
            assert os.waitpid(child, 0)[1] == 0, "The child's batch has changed."
        """;
    // More children than the memory has rooms, so theirs must come back too.
    for (int round = 0; round < 18; round++) {
      WorkerSession session = open(Language.PYTHON.worker(), A, Workers.pythonFunction(forking));
      assertThat(stream(session, 20, MIB_OF_ROWS).in()).isEqualTo(20);
    }
  }

  @Test
  void theMemoryHasNoNameIsAllocatedAndGoesWithItsLastLoan() throws Exception {
    settings.set("sharedMemoryDirectory", folder.toString()).set("sharedMemoryBytes", 4 << 20);
    try (WorkerSession session = open(Language.PYTHON.worker(), A, python(ECHO))) {
      assertThat(folder).isEmptyDirectory();
      Path descriptor = memory().get(0).getFileName();
      String path = "/proc/" + ProcessHandle.current().pid() + "/fd/" + descriptor;
      String[] status =
          finish(
                  new ProcessBuilder("stat", "-Lc", "%a %s %b", path)
                      .redirectOutput(folder.resolve("stat").toFile()))
              .strip()
              .split(" ");
      assertThat(status).startsWith("600", "4194304");
      assertThat(512 * Long.parseLong(status[2])).isGreaterThanOrEqualTo(4 << 20);

      ByteBuffer lent = session.pull(new Numbers(5, 1, MIB_OF_ROWS)).orElseThrow();
      manager().release(A);
      eventually(() -> assertThat(Census.processes()).isEmpty());
      assertThat(lent.isDirect()).isTrue();
      assertThat(Numbers.read(lent).get(MIB_OF_ROWS - 1)).isEqualTo(MIB_OF_ROWS + 4);
      assertThat(memory()).hasSize(1);
    }
    eventually(() -> assertThat(memory()).isEmpty());
  }

  @Test
  @Tag("bubblewrap")
  void aSmallFolderIsSharedOutUntilWorkersGetPipesAlone() throws Exception {
    ProcessBuilder host = host("crowded", CrowdedHost.class, List.of());
    host.command()
        .addAll(
            0,
            List.of(
                "bwrap",
                "--die-with-parent",
                "--dev-bind",
                "/",
                "/",
                "--size",
                "1310720",
                "--tmpfs",
                "/dev/shm"));
    assertThat(finish(host))
        .containsSubsequence(
            "worker 0 shares", "worker 1 shares", "/dev/shm has no memory", "worker 2 pipes");
  }

  /** Keeps three workers, and says for each whether any batch went through shared memory. */
  static final class CrowdedHost {
    public static void main(String[] arguments) {
      try (Platform platform = Platform.start()) {
        for (int worker = 0; worker < 3; worker++) {
          WorkerSession session =
              platform
                  .manager()
                  .open(
                      Language.PYTHON.worker().build(),
                      WorkerScope.named("" + worker),
                      python(ECHO).build());
          int in = stream(session, 100, 4096).in();
          System.err.println("worker " + worker + (in > 0 ? " shares" : " pipes"));
        }
      }
    }
  }
}
