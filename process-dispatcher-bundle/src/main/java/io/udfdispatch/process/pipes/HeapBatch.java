package io.udfdispatch.process.pipes;

import io.udfdispatch.frames.SpareArrays;
import io.udfdispatch.spi.BatchBuffer;
import java.nio.ByteBuffer;

/** A batch that takes the pipe. Releasing it leaves its array for another. */
final class HeapBatch implements BatchBuffer {
  private final ByteBuffer bytes;
  private final Runnable giveBack;

  HeapBatch(ByteBuffer bytes, SpareArrays spares) {
    this.bytes = bytes;
    giveBack = spares.returnOf(bytes);
  }

  static BatchBuffer allocate(int size, SpareArrays spares) {
    byte[] array = spares.take(size).orElseGet(() -> new byte[size]);
    return new HeapBatch(ByteBuffer.wrap(array).slice(0, size), spares);
  }

  @Override
  public ByteBuffer bytes() {
    return bytes;
  }

  @Override
  public void release() {
    giveBack.run();
  }
}
