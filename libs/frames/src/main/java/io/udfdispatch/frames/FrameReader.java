package io.udfdispatch.frames;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Optional;

/** Reads frames, and trusts no length in them. For one thread. */
public final class FrameReader {
  /** A body gets this much memory on trust, and more only as its bytes arrive. */
  private static final int TRUSTED_BYTES = 2 << 20;

  private static final int GROWTH = 8;

  /** The JDK reads through a native buffer as large as the request, and a pipe holds no more. */
  private static final int READ_BYTES = 64 << 10;

  private static final int STRAY_BYTES_SHOWN = 120;

  /** A frame whose body is still to be read or skipped. */
  public record Header(FrameKind kind, int stream, int length) {}

  private final InputStream in;
  private final byte[] header = new byte[Frame.HEADER_BYTES];
  private final ByteBuffer fields = ByteBuffer.wrap(header).order(ByteOrder.LITTLE_ENDIAN);

  /** The stream should be buffered. */
  public FrameReader(InputStream in) {
    this.in = in;
  }

  /**
   * Waits for the next frame's header. Empty if the input ends between frames.
   *
   * @throws FrameException at the first byte that cannot be part of a header
   */
  public Optional<Header> next() throws IOException {
    for (int filled = 0; filled < header.length; ) {
      int count = in.read(header, filled, header.length - filled);
      if (count < 0) {
        if (filled == 0) {
          return Optional.empty();
        }
        throw new EOFException("it ended inside a frame's header");
      }
      filled += count;
      if (!beginsWithKind(filled)) {
        throw stray(filled);
      }
    }
    FrameKind kind = FrameKind.of(header[0]).orElseThrow();
    int length = fields.getInt(8);
    if (!kind.allows(length)) {
      throw new FrameException(
          "sent a %s frame with a body of %s bytes"
              .formatted(kind, Integer.toUnsignedString(length)));
    }
    return Optional.of(new Header(kind, fields.getInt(4), length));
  }

  /** Reads the body that follows a header. The caller has checked its length against a limit. */
  public Frame read(Header head) throws IOException {
    return readInto(new byte[Math.min(head.length(), TRUSTED_BYTES)], head);
  }

  /** The same, into a spare array if one fits. */
  public Frame read(Header head, SpareArrays spares) throws IOException {
    Optional<byte[]> spare = spares.take(head.length());
    return spare.isPresent() ? readInto(spare.get(), head) : read(head);
  }

  private Frame readInto(byte[] array, Header head) throws IOException {
    byte[] body = array;
    for (int filled = 0; filled < head.length(); ) {
      if (filled == body.length) {
        body = Arrays.copyOf(body, (int) Math.min(head.length(), (long) GROWTH * filled));
      }
      filled += readSome(head, body, filled, Math.min(body.length, head.length()) - filled);
    }
    return new Frame(head.kind(), head.stream(), ByteBuffer.wrap(body).slice(0, head.length()));
  }

  /** Passes over the body that follows a header. A pipe cannot seek, so it is read. */
  public void skip(Header head) throws IOException {
    byte[] scrap = new byte[Math.min(head.length(), READ_BYTES)];
    for (int left = head.length(); left > 0; ) {
      left -= readSome(head, scrap, 0, left);
    }
  }

  private int readSome(Header head, byte[] into, int offset, int most) throws IOException {
    int count = in.read(into, offset, Math.min(most, READ_BYTES));
    if (count < 0) {
      throw new EOFException("it ended inside a " + head.kind() + " frame");
    }
    return count;
  }

  /** Judged as the bytes come, since a short print is all that some writers ever send. */
  private boolean beginsWithKind(int filled) {
    for (int i = 1; i < Math.min(filled, Integer.BYTES); i++) {
      if (header[i] != 0) {
        return false;
      }
    }
    return FrameKind.of(header[0]).isPresent();
  }

  private FrameException stray(int filled) throws IOException {
    byte[] bytes = Arrays.copyOf(header, STRAY_BYTES_SHOWN);
    int waiting = Math.min(in.available(), bytes.length - filled);
    int count = filled + in.readNBytes(bytes, filled, waiting);
    StringBuilder text = new StringBuilder();
    for (int i = 0; i < count; i++) {
      int next = Byte.toUnsignedInt(bytes[i]);
      if (next == '\n') {
        text.append("\\n");
      } else if (next >= ' ' && next <= '~') {
        text.append((char) next);
      } else {
        text.append("\\x").append(HexFormat.of().toHexDigits(bytes[i]));
      }
    }
    return new FrameException("wrote \"" + text + "\" where a frame should begin");
  }
}
