package io.udfdispatch.transport;

import io.grpc.Drainable;
import io.grpc.KnownLength;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.List;

/** A message in pieces on the heap, which gRPC drains straight into its socket buffers. */
public final class OutboundMessage extends InputStream implements Drainable, KnownLength {
  private final List<ByteBuffer> pieces;
  private final Runnable onWritten;

  /** {@code onWritten} runs when gRPC has no more use for the pieces. */
  public OutboundMessage(List<ByteBuffer> pieces, Runnable onWritten) {
    this.pieces = pieces;
    this.onWritten = onWritten;
  }

  public static OutboundMessage of(ByteBuffer message) {
    return new OutboundMessage(List.of(message), () -> {});
  }

  @Override
  public int drainTo(OutputStream target) throws IOException {
    int total = available();
    for (ByteBuffer piece : pieces) {
      target.write(piece.array(), piece.arrayOffset() + piece.position(), piece.remaining());
      piece.position(piece.limit());
    }
    return total;
  }

  @Override
  public int available() {
    int total = 0;
    for (ByteBuffer piece : pieces) {
      total += piece.remaining();
    }
    return total;
  }

  @Override
  public int read() {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
  }

  @Override
  public int read(byte[] target, int offset, int length) {
    for (ByteBuffer piece : pieces) {
      if (piece.hasRemaining()) {
        int count = Math.min(length, piece.remaining());
        piece.get(target, offset, count);
        return count;
      }
    }
    return -1;
  }

  @Override
  public void close() {
    onWritten.run();
  }
}
