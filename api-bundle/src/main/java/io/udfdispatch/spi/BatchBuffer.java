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
   * Says that the batch's session is closed, and that {@link #release} may never be called. Until
   * it is, the bytes stay valid for as long as anything refers to them, but the transport should no
   * longer keep other memory for their sake. Called at most once. Must not block.
   *
   * @since 1.1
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
