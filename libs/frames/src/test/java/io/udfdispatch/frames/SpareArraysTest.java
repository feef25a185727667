package io.udfdispatch.frames;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

class SpareArraysTest {
  private static final int SIZE = 100_000;

  private final SpareArrays spares = new SpareArrays();
  private final byte[] array = new byte[SIZE];

  @Test
  void anArrayIsLentOnceHoweverOftenItIsReturned() {
    Runnable giveBack = spares.returnOf(ByteBuffer.wrap(array));
    assertThat(spares.take(SIZE)).isEmpty();
    giveBack.run();
    assertThat(spares.take(SIZE)).containsSame(array);
    giveBack.run();
    assertThat(spares.take(SIZE)).isEmpty();
  }

  @Test
  void anArrayServesNoBatchThatIsLongerOrMuchShorter() {
    for (int length : new int[] {SIZE + 1, SIZE / 2 - 1}) {
      spares.returnOf(ByteBuffer.wrap(array)).run();
      assertThat(spares.take(length)).isEmpty();
    }
  }

  @Test
  void aBodyInALongerArrayEndsWhereItsFrameDoes() throws IOException {
    byte[] body = new byte[SIZE - 100];
    Arrays.fill(body, (byte) 7);
    ByteArrayOutputStream pipe = new ByteArrayOutputStream();
    FrameWriter writer = new FrameWriter(pipe);
    writer.write(new Frame(FrameKind.DATA, 1, ByteBuffer.wrap(body)));
    writer.write(Frame.of(FrameKind.END, 1));
    writer.flush();
    spares.returnOf(ByteBuffer.wrap(array)).run();

    FrameReader frames = new FrameReader(new ByteArrayInputStream(pipe.toByteArray()));
    ByteBuffer read = frames.read(frames.next().orElseThrow(), spares).body();
    assertThat(read.array()).isSameAs(array);
    assertThat(read.clear()).isEqualTo(ByteBuffer.wrap(body));
    assertThat(frames.next().orElseThrow().kind()).isEqualTo(FrameKind.END);
  }
}
