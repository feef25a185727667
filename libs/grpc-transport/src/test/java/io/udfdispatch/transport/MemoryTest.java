package io.udfdispatch.transport;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.ByteBufAllocatorMetricProvider;
import io.netty.buffer.Unpooled;
import io.netty.buffer.UnpooledByteBufAllocator;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class MemoryTest {
  private final UnpooledByteBufAllocator memory = new UnpooledByteBufAllocator(false);
  private final ReadJoiner joiner = new ReadJoiner();

  @Test
  void manyThreadsKeepOneChunkBetweenThem() throws InterruptedException {
    ByteBufAllocator allocator = BulkChannels.newAllocator();
    for (int count = 0; count < 8; count++) {
      Thread thread = new Thread(() -> allocator.directBuffer(1024).release());
      thread.start();
      thread.join(30_000);
    }

    assertThat(((ByteBufAllocatorMetricProvider) allocator).metric().usedDirectMemory())
        .isEqualTo(16 << 20);
  }

  @Test
  void aTrickledFrameTakesLittleMoreThanItsSize() {
    ByteBuf frame = Unpooled.EMPTY_BUFFER;
    for (int count = 0; count < ConnectionTuner.FRAME_BYTES; count++) {
      frame = joiner.cumulate(memory, frame, memory.heapBuffer(64).writeByte(count));
    }

    assertThat(memory.metric().usedHeapMemory()).isLessThan(2L * ConnectionTuner.FRAME_BYTES);
  }

  @Test
  void aLongReadIsNotCopied() {
    ByteBuf read = memory.heapBuffer().writeZero(64 << 10);
    ByteBuf joined = joiner.cumulate(memory, memory.heapBuffer().writeByte(1), read);

    read.setByte(0, 7);

    assertThat(joined.getByte(1)).isEqualTo((byte) 7);
  }

  @Test
  void slicesThatAreKeptStayWholeAmongLongAndShortReads() {
    Random random = new Random(1);
    byte[] sent = new byte[8 << 20];
    random.nextBytes(sent);
    List<ByteBuf> kept = new ArrayList<>();
    ByteBuf unread = Unpooled.EMPTY_BUFFER;
    for (int offset = 0; offset < sent.length; ) {
      int length = Math.min(sent.length - offset, 1 + random.nextInt(1 << random.nextInt(16)));
      unread =
          joiner.cumulate(memory, unread, memory.heapBuffer().writeBytes(sent, offset, length));
      offset += length;
      if (random.nextInt(4) == 0) {
        kept.add(unread.readRetainedSlice(random.nextInt(unread.readableBytes() + 1)));
      }
    }
    kept.add(unread);

    ByteBuf received = Unpooled.wrappedBuffer(kept.toArray(ByteBuf[]::new));
    assertThat(received).isEqualTo(Unpooled.wrappedBuffer(sent));
    received.release();
    assertThat(memory.metric().usedHeapMemory()).isZero();
  }
}
