package io.udfdispatch.frames;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class FrameReaderTest {
  private static final long SEED = Long.getLong("seed", 1);

  private static byte[] bytes(Frame... frames) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    FrameWriter writer = new FrameWriter(bytes);
    for (Frame frame : frames) {
      writer.write(frame);
    }
    writer.flush();
    return bytes.toByteArray();
  }

  private static List<Frame> read(InputStream in) throws IOException {
    FrameReader reader = new FrameReader(in);
    List<Frame> frames = new ArrayList<>();
    for (var head = reader.next(); head.isPresent(); head = reader.next()) {
      frames.add(reader.read(head.get()));
    }
    return frames;
  }

  private static InputStream inPieces(byte[] bytes, Random random) {
    return new ByteArrayInputStream(bytes) {
      @Override
      public synchronized int read(byte[] into, int offset, int length) {
        return super.read(
            into, offset, Math.min(length, 1 + random.nextInt(1 << random.nextInt(18))));
      }
    };
  }

  private static Frame any(Random random, int largest) {
    FrameKind kind = FrameKind.values()[random.nextInt(FrameKind.values().length)];
    int length = random.nextInt(1 << random.nextInt(largest));
    while (!kind.allows(length)) {
      length = 4 * random.nextInt(3);
    }
    byte[] body = new byte[length];
    random.nextBytes(body);
    return new Frame(kind, random.nextInt(), ByteBuffer.wrap(body));
  }

  @Test
  void helloIsAsDocumented() throws IOException {
    assertThat(HexFormat.of().formatHex(bytes(Hello.frame(Map.of()))))
        .isEqualTo(
            "01000000000000000a000000" + HexFormat.of().formatHex("version=1\n".getBytes(UTF_8)));
  }

  @Test
  void framesSurviveHoweverThePipeCutsThem() throws IOException {
    Random random = new Random(SEED);
    for (int round = 0; round < 100; round++) {
      Frame[] frames = Stream.generate(() -> any(random, 25)).limit(10).toArray(Frame[]::new);
      assertThat(read(inPieces(bytes(frames), random)).equals(List.of(frames)))
          .as("seed %s, round %s", SEED, round)
          .isTrue();
    }
  }

  @Test
  void anyBytesGiveFramesOrAClearErrorInLittleMemory() throws IOException {
    Random random = new Random(SEED);
    ThreadMXBean memory = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    Set<String> outcomes = new HashSet<>();
    for (int round = 0; round < 20_000; round++) {
      byte[] bytes = bytes(any(random, 6), any(random, 6), any(random, 6));
      for (int change = random.nextInt(3); change > 0; change--) {
        bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
      }
      if (random.nextInt(4) == 0) {
        bytes = Arrays.copyOf(bytes, random.nextInt(bytes.length));
      }
      long before = memory.getCurrentThreadAllocatedBytes();
      try {
        assertThat(bytes(read(inPieces(bytes, random)).toArray(Frame[]::new))).isEqualTo(bytes);
        outcomes.add("frames");
      } catch (FrameException | EOFException e) {
        assertThat(e).hasMessageContaining("frame");
        outcomes.add(e.getMessage().substring(0, 4));
      }
      assertThat(memory.getCurrentThreadAllocatedBytes() - before)
          .as("seed %s, round %s", SEED, round)
          .isLessThan(8 << 20);
    }
    assertThat(outcomes).containsExactlyInAnyOrder("frames", "wrot", "sent", "it e");
  }

  @Test
  void strayTextIsShownWithoutWaitingForAWholeHeader() {
    InputStream stillOpen =
        new ByteArrayInputStream("hé\n".getBytes(UTF_8)) {
          @Override
          public synchronized int read(byte[] into, int offset, int length) {
            assertThat(length == 0 || available() > 0).as("a read that would block").isTrue();
            return super.read(into, offset, length);
          }
        };
    assertThatThrownBy(() -> read(stillOpen))
        .hasMessage("wrote \"h\\xc3\\xa9\\n\" where a frame should begin");
  }
}
