package io.udfdispatch.frames;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Writes frames through a buffer, so that small ones share a system call. Not thread-safe. */
public final class FrameWriter {
  /** What a pipe holds. */
  private static final int BUFFER_BYTES = 64 << 10;

  private final OutputStream out;
  private final ByteBuffer buffer =
      ByteBuffer.allocate(BUFFER_BYTES).order(ByteOrder.LITTLE_ENDIAN);

  public FrameWriter(OutputStream out) {
    this.out = out;
  }

  /** The body has been copied when this returns. */
  public void write(Frame frame) throws IOException {
    if (buffer.remaining() < Frame.HEADER_BYTES) {
      flush();
    }
    ByteBuffer body = frame.body();
    buffer.putInt(frame.kind().code()).putInt(frame.stream()).putInt(body.remaining());
    for (int from = body.position(); from < body.limit(); ) {
      if (!buffer.hasRemaining()) {
        flush();
      }
      int count = Math.min(buffer.remaining(), body.limit() - from);
      buffer.put(body.slice(from, count));
      from += count;
    }
  }

  public void flush() throws IOException {
    int count = buffer.position();
    if (count > 0) {
      buffer.clear();
      out.write(buffer.array(), 0, count);
      out.flush();
    }
  }
}
