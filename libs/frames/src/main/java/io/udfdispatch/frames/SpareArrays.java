package io.udfdispatch.frames;

import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Arrays that one connection's batches have left, for its next ones. A new array costs more than a
 * copy does, since it must be cleared and is in no cache. They are held weakly, so they cost no
 * memory that the garbage collector wants. Thread-safe.
 */
public final class SpareArrays {
  private static final int SMALLEST_BYTES = 16 << 10;
  private static final int MOST = 64;

  /** The latest first. */
  private final Deque<WeakReference<byte[]>> arrays = new ArrayDeque<>();

  /** An array of this length or up to twice that, which still has its last batch's bytes. */
  public synchronized Optional<byte[]> take(int length) {
    while (length >= SMALLEST_BYTES && !arrays.isEmpty()) {
      byte[] array = arrays.removeFirst().get();
      if (array != null && array.length >= length && array.length / 2 <= length) {
        return Optional.of(array);
      }
    }
    return Optional.empty();
  }

  /** What makes this buffer's array a spare. Only its first run counts. */
  @SuppressWarnings("ByteBufferBackingArray") // The whole array is wanted, wherever the batch lies.
  public Runnable returnOf(ByteBuffer batch) {
    if (batch.array().length < SMALLEST_BYTES) {
      return () -> {};
    }
    AtomicBoolean isInUse = new AtomicBoolean(true);
    return () -> {
      if (isInUse.getAndSet(false)) {
        add(batch.array());
      }
    };
  }

  private synchronized void add(byte[] array) {
    arrays.addFirst(new WeakReference<>(array));
    if (arrays.size() > MOST) {
      arrays.removeLast();
    }
  }
}
