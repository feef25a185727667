package io.udfdispatch.spi;

import java.nio.ByteBuffer;
import org.osgi.annotation.versioning.ConsumerType;

/**
 * A transport's memory for one batch. It has one owner at a time, who releases it once, from any
 * thread. Until then it stays valid, even after its stream, worker and dispatcher are gone. A batch
 * that is still on loan when its session is closed may never be released, and the garbage collector
 * must then be able to reclaim it.
 */
@ConsumerType
public interface BatchBuffer {
  /**
   * The batch, from position to limit. Readers and writers work on a slice and leave it unmoved.
   */
  ByteBuffer bytes();

  /** Hands the memory back. Must not block. */
  void release();

  /**
   * In place of {@link #release}, for a batch that a caller may still be reading although its
   * session is closed. The memory must never hold other data, but it may be freed in a way that
   * makes a read throw. Must not block. By default it is left to the garbage collector.
   */
  default void abandon() {}

  /** Wraps memory that is left to the garbage collector. */
  static BatchBuffer of(ByteBuffer bytes) {
    return new BatchBuffer() {
      @Override
      public ByteBuffer bytes() {
        return bytes;
      }

      @Override
      public void release() {}
    };
  }
}
