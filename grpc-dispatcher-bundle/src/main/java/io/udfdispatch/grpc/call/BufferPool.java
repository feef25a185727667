package io.udfdispatch.grpc.call;

import io.grpc.KnownLength;
import io.udfdispatch.spi.BatchBuffer;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Recycles the arrays behind large messages, each of which would otherwise be a humongous
 * allocation to be zeroed and collected. They are on the heap, which is all that gRPC can write
 * from, and which keeps a lent batch valid whatever becomes of its transport. Thread-safe.
 */
public final class BufferPool {
  private static final int SMALLEST_POOLED = 32 << 10;
  private static final int MOST_KEPT = 32 << 20;

  /** Most recently used first. */
  private final Deque<byte[]> free = new ArrayDeque<>();

  private long freeBytes;

  /** A buffer of exactly this size, holding zeros or an earlier message. */
  BatchBuffer allocate(int size) {
    if (size < SMALLEST_POOLED || size > MOST_KEPT / 2) {
      return BatchBuffer.of(ByteBuffer.allocate(size));
    }
    // Eight capacities for each doubling: messages of about one size share arrays, with little
    // waste.
    int step = Integer.highestOneBit(size) / 8;
    int capacity = (size + step - 1) / step * step;
    byte[] array = take(capacity).orElseGet(() -> new byte[capacity]);
    return new Pooled(array, size);
  }

  /** Copies a received message out of gRPC's frames. gRPC has already checked its size. */
  BatchBuffer read(InputStream message) throws IOException {
    if (!(message instanceof KnownLength)) {
      // Only a compressed message has no length.
      return BatchBuffer.of(ByteBuffer.wrap(message.readAllBytes()));
    }
    BatchBuffer buffer = allocate(message.available());
    ByteBuffer target = buffer.bytes();
    if (message.readNBytes(target.array(), target.arrayOffset(), target.limit()) < target.limit()) {
      throw new EOFException("A message is shorter than its length.");
    }
    return buffer;
  }

  private synchronized Optional<byte[]> take(int capacity) {
    for (Iterator<byte[]> arrays = free.iterator(); arrays.hasNext(); ) {
      byte[] array = arrays.next();
      if (array.length == capacity) {
        arrays.remove();
        freeBytes -= capacity;
        return Optional.of(array);
      }
    }
    return Optional.empty();
  }

  private synchronized void give(byte[] array) {
    free.addFirst(array);
    freeBytes += array.length;
    while (freeBytes > MOST_KEPT) {
      freeBytes -= free.removeLast().length;
    }
  }

  private final class Pooled implements BatchBuffer {
    private final byte[] array;
    private final ByteBuffer bytes;
    private final AtomicBoolean released = new AtomicBoolean();

    Pooled(byte[] array, int size) {
      this.array = array;
      bytes = ByteBuffer.wrap(array, 0, size).slice();
    }

    @Override
    public ByteBuffer bytes() {
      return bytes;
    }

    @Override
    public void release() {
      if (released.compareAndSet(false, true)) {
        give(array);
      }
    }
  }
}
