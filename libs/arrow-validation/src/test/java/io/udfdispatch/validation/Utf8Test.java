package io.udfdispatch.validation;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.util.HexFormat;
import java.util.Random;
import org.junit.jupiter.api.Test;

class Utf8Test {
  /** Each side of every boundary that UTF-8 has. */
  private static final byte[] EDGES =
      HexFormat.of().parseHex("007f808f909fa0bfc0c1c2dfe0e1edeef0f1f4f5f8ff");

  @Test
  void everySequenceOfFourEdgeBytesIsJudgedAsTheJdkDoes() {
    ByteBuffer buffer = ByteBuffer.allocate(4).order(LITTLE_ENDIAN);
    CharsetDecoder jdk = UTF_8.newDecoder();
    for (int number = 0; number < Math.pow(EDGES.length, 4); number++) {
      for (int i = 0, rest = number; i < 4; i++, rest /= EDGES.length) {
        buffer.put(i, EDGES[rest % EDGES.length]);
      }
      boolean valid = !jdk.reset().decode(buffer.slice(), CharBuffer.allocate(4), true).isError();
      assertThat(Utf8.isValid(buffer, 0, 4)).as("sequence %s", number).isEqualTo(valid);
    }
  }

  @Test
  void anyRangeIsJudgedAsTheJdkDoes() {
    Random random = new Random(Long.getLong("seed", 1));
    byte[] good = "plain ASCII, é€\uD83D\uDE00\uDBFF\uDFFF".repeat(5).getBytes(UTF_8);
    for (int round = 0; round < 5_000; round++) {
      byte[] bytes = good.clone();
      for (int i = random.nextInt(4) * random.nextInt(20); i > 0; i--) {
        bytes[random.nextInt(bytes.length)] = EDGES[random.nextInt(EDGES.length)];
      }
      ByteBuffer buffer = ByteBuffer.wrap(bytes).order(LITTLE_ENDIAN);
      Utf8 text = new Utf8(buffer);
      for (int i = 0; i < 30; i++) {
        int start = random.nextInt(bytes.length + 1);
        int end = Math.min(bytes.length, start + random.nextInt(i % 2 == 0 ? 6 : 100));
        boolean valid =
            !UTF_8
                .newDecoder()
                .decode(buffer.slice(start, end - start), CharBuffer.allocate(100), true)
                .isError();
        assertThat(text.isValid(start, end)).as("round %s", round).isEqualTo(valid);
        assertThat(Utf8.isValid(buffer, start, end)).as("round %s", round).isEqualTo(valid);
      }
    }
  }
}
