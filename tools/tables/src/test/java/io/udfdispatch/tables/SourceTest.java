package io.udfdispatch.tables;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.udfdispatch.tables.input.TableInput;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SourceTest extends TableCase {
  private Path pipe(String name) throws Exception {
    Path pipe = folder.resolve(name);
    assertThat(new ProcessBuilder("mkfifo", pipe.toString()).start().waitFor(30, SECONDS)).isTrue();
    return pipe;
  }

  private static Process feed(Path pipe, String script) throws IOException {
    return new ProcessBuilder("sh", "-c", "exec > \"$0\"; " + script, pipe.toString()).start();
  }

  @Test
  void aPipeIsReadAsCsvThroughAFileWithoutAName() throws Exception {
    Path pipe = pipe("63");
    Process writer = feed(pipe, "echo a; seq 100000; echo 0.5");
    try (BufferAllocator allocator = new RootAllocator();
        TableInput table = TableInput.open(options(pipe), 1000, 0, allocator, note -> {})) {
      assertThat(Contents.namesIn(Path.of(System.getProperty("java.io.tmpdir"))))
          .noneMatch(name -> name.startsWith("udf-") && name.endsWith(".tmp"));
      assertThat(Contents.of(table, allocator).rows())
          .hasSize(100_001)
          .startsWith("1.0")
          .endsWith("0.5");
    } finally {
      writer.destroy();
    }
  }

  @Test
  void anInterruptEndsTheWaitForAPipe() throws Exception {
    Path pipe = pipe("slow");
    CompletableFuture<Throwable> failure = new CompletableFuture<>();
    Thread reader =
        new Thread(
            () -> failure.complete(catchThrowableOfType(TableException.class, () -> read(pipe))));
    reader.start();
    try (OutputStream writer = Files.newOutputStream(pipe)) {
      // More than a pipe holds, so the reader is under way when this returns.
      writer.write(new byte[1 << 20]);
      reader.interrupt();
      assertThat(failure.get(30, SECONDS)).isInstanceOf(TableException.class);
    }
  }

  @Test
  void aBinaryFormatCannotComeThroughAPipe() throws Exception {
    Path pipe = pipe("t.parquet");
    assertThatThrownBy(() -> read(pipe)).hasMessageContaining("Save it to a file first");
  }

  @Test
  void aBinaryFileIsNotTakenForText() throws IOException {
    Path file =
        Contents.copy(
            Files.writeString(folder.resolve("t.csv"), "a\n1\n"), folder.resolve("t.parquet"));
    assertThatThrownBy(() -> read(file, "--input-format", "csv"))
        .hasMessageContaining("--encoding");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "x\n"})
  void aFileThatChangesAfterTheFirstPassIsAnError(String ending) throws IOException {
    String start = "a\n" + "1\n".repeat(100_000);
    Path file = Files.writeString(folder.resolve("t.csv"), start + "1\n");
    try (BufferAllocator allocator = new RootAllocator();
        TableInput table = TableInput.open(options(file), 1000, 0, allocator, note -> {})) {
      Files.writeString(file, start + ending);
      assertThatThrownBy(() -> Contents.of(table, allocator))
          .hasMessageContaining("changed while it was read");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "{\"a\":[]}\n", "{\"a\":1,\"b\":1}\n"})
  void jsonLinesThatChangeAfterTheFirstPassAreAnError(String ending) throws IOException {
    String line = "{\"a\":1}\n";
    Path file = Files.writeString(folder.resolve("t.jsonl"), line.repeat(1001));
    try (BufferAllocator allocator = new RootAllocator();
        TableInput table = TableInput.open(options(file), 1000, 0, allocator, note -> {})) {
      Files.writeString(file, line.repeat(1000) + ending);
      assertThatThrownBy(() -> Contents.of(table, allocator))
          .hasMessageContaining("changed while it was read");
    }
  }
}
