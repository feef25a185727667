package io.udfdispatch.api;

import java.nio.ByteBuffer;
import org.osgi.annotation.versioning.ConsumerType;

/**
 * One data message for the worker, which writes itself straight into the transport's buffer.
 *
 * <p>It is written on the pulling thread, before its source is asked again and before the pull
 * returns, so a source may reuse the memory behind it.
 */
@ConsumerType
public non-sealed interface InputBatch extends Input {
  /** The exact number of bytes that {@link #writeTo} writes. */
  int size();

  /**
   * Puts the message into {@code target}, which has exactly {@link #size} bytes remaining and must
   * have none afterwards. The buffer holds leftovers, not zeros, and must not be kept.
   */
  void writeTo(ByteBuffer target);

  /** A batch of the buffer's remaining bytes. They are not copied, and its position stays. */
  static InputBatch of(ByteBuffer bytes) {
    ByteBuffer view = bytes.slice();
    return new InputBatch() {
      @Override
      public int size() {
        return view.remaining();
      }

      @Override
      public void writeTo(ByteBuffer target) {
        target.put(view.duplicate());
      }
    };
  }
}
