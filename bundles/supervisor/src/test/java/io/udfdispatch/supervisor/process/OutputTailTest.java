package io.udfdispatch.supervisor.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.fixtures.Background;
import io.udfdispatch.support.Deadline;
import java.io.ByteArrayInputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class OutputTailTest {
  private final List<String> logged = new ArrayList<>();

  private OutputTail read(byte[] output) {
    OutputTail tail = new OutputTail(new ByteArrayInputStream(output), logged::add);
    tail.follow();
    return tail;
  }

  @Test
  void linesAreLoggedWithoutTheirEndingsAndAnUnfinishedOneToo() {
    OutputTail tail = read("één\r\n\ntwee".getBytes(UTF_8));

    assertThat(logged).containsExactly("één", "", "twee");
    assertThat(tail.text(0)).isEqualTo("één\n\ntwee");
  }

  @Test
  void aFloodOfInvalidBytesWithNoNewlineIsKeptInBoundedMemory() {
    byte[] flood = new byte[2 << 20];
    Arrays.fill(flood, (byte) 0xFF);

    OutputTail tail = read(flood);

    assertThat(logged).allMatch(line -> line.length() <= OutputTail.LONGEST_LINE);
    assertThat(tail.text(0).lines()).hasSize(OutputTail.KEPT_LINES);
  }

  @Test
  void aLongLineIsNotCutInsideACharacter() {
    String head = "x".repeat(OutputTail.LONGEST_LINE - 1) + "😀";

    read((head + "rest").getBytes(UTF_8));

    assertThat(logged).containsExactly(head, "rest");
  }

  @Test
  void aStuckLoggerDoesNotCostTheTailItsLastLines() {
    CompletableFuture<Void> gate = new CompletableFuture<>();
    byte[] output = ("filler\n".repeat(9000) + "FATAL\n").getBytes(UTF_8);
    OutputTail tail =
        new OutputTail(
            new ByteArrayInputStream(output),
            line -> {
              gate.join();
              logged.add(line);
            });
    var follower = Background.run(tail::follow).awaitBlocked();

    tail.catchUp(Deadline.after(Duration.ofSeconds(30)));

    assertThat(tail.text(0)).endsWith("FATAL");
    gate.complete(null);
    follower.get();
    assertThat(logged).hasSize(9001).endsWith("FATAL");
  }
}
