package io.udfdispatch.conformance.stdio;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OfferedMemoryTest {
  @TempDir Path folder;

  @Test
  void aFreedRoomStaysWipedWhileOtherRoomIsLeft() throws IOException {
    Path file = folder.resolve("memory");
    try (OfferedMemory memory = new OfferedMemory(file)) {
      memory.offer(HelloVariant.MEMORY);
      int first = lend(memory, 100);
      memory.onFree(Frame.of(Kind.FREE, 0, first));

      lend(memory, 100);

      assertThat(Arrays.copyOfRange(Files.readAllBytes(file), first, first + 100)).containsOnly(0);
    }
  }

  @Test
  void aFreedRoomIsLentAgainWhenNoOtherIsLeft() throws IOException {
    try (OfferedMemory memory = new OfferedMemory(folder.resolve("memory"))) {
      memory.offer(HelloVariant.MEMORY);
      int first = lend(memory, 1_000_000);
      lend(memory, 1_000_000);
      assertThat(memory.lend(1, batch(1_000_000))).isEmpty();

      memory.onFree(Frame.of(Kind.FREE, 0, first));

      assertThat(lend(memory, 1_000_000)).isEqualTo(first);
    }
  }

  private static int lend(OfferedMemory memory, int size) throws IOException {
    return (int) memory.lend(1, batch(size)).orElseThrow().number(0);
  }

  private static ByteString batch(int size) {
    return ByteString.copyFromUtf8("x".repeat(size));
  }
}
