package io.udfdispatch.supervisor.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class OutputTailTest {
  private final List<String> logged = new ArrayList<>();
  private final OutputTail tail = new OutputTail(logged::add);

  @Test
  void linesAreLoggedWithoutTheirEndingsAndAnUnfinishedOneToo() {
    tail.read(new ByteArrayInputStream("één\r\n\ntwee".getBytes(UTF_8)));

    assertThat(logged).containsExactly("één", "", "twee");
    assertThat(tail.text()).isEqualTo("één\n\ntwee");
  }

  @Test
  void aFloodOfInvalidBytesWithNoNewlineIsKeptInBoundedMemory() {
    byte[] flood = new byte[2 << 20];
    Arrays.fill(flood, (byte) 0xFF);

    tail.read(new ByteArrayInputStream(flood));

    assertThat(logged).allMatch(line -> line.length() <= OutputTail.LONGEST_LINE);
    assertThat(tail.text().lines()).hasSize(OutputTail.KEPT_LINES);
  }

  @Test
  void aLongLineIsNotCutInsideACharacter() {
    String head = "x".repeat(OutputTail.LONGEST_LINE - 1) + "😀";

    tail.read(new ByteArrayInputStream((head + "rest").getBytes(UTF_8)));

    assertThat(logged).containsExactly(head, "rest");
  }
}
