package io.udfdispatch.frames;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** One frame. Its body is the buffer's remaining bytes, which nobody moves. */
public record Frame(FrameKind kind, int stream, ByteBuffer body) {
  static final int HEADER_BYTES = 12;

  /** A frame whose body is these numbers. */
  public static Frame of(FrameKind kind, int stream, int... numbers) {
    ByteBuffer body = ByteBuffer.allocate(Integer.BYTES * numbers.length);
    body.order(ByteOrder.LITTLE_ENDIAN).asIntBuffer().put(numbers);
    return new Frame(kind, stream, body);
  }

  /** One of the numbers in the body, counted from 0. */
  public long number(int index) {
    return Integer.toUnsignedLong(
        body.slice().order(ByteOrder.LITTLE_ENDIAN).getInt(Integer.BYTES * index));
  }
}
