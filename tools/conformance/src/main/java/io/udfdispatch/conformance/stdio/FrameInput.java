package io.udfdispatch.conformance.stdio;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import io.udfdispatch.conformance.wire.Wire;
import io.udfdispatch.support.Words;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.HexFormat;
import java.util.Optional;

/** Cuts a stream of bytes into frames. For one thread. */
public final class FrameInput {
  private static final int SHOWN_BYTES = 80;

  private final InputStream in;

  public FrameInput(InputStream in) {
    this.in = in;
  }

  /** Empty if the bytes end between frames. Throws if they are no frame. */
  public Optional<Frame> next() throws IOException {
    // The kind is judged alone, since a stray line may be shorter than a header.
    ByteString start = read(Integer.BYTES);
    if (start.isEmpty()) {
      return Optional.empty();
    }
    Optional<Kind> kind =
        start.size() < Integer.BYTES ? Optional.empty() : Kind.numbered(Frame.unpack(start, 0));
    if (kind.isEmpty()) {
      throw stray(start);
    }
    ByteString rest = readWhole(2 * Integer.BYTES);
    long length = Frame.unpack(rest, 1);
    if (!kind.get().allows(length) || length > Wire.MAX_MESSAGE_BYTES) {
      throw new FrameException(
          "a body of the right size",
          "%s with a length of %s, in the header %s"
              .formatted(kind.get(), Words.bytes(length), hex(start.concat(rest))));
    }
    return Optional.of(new Frame(kind.get(), (int) Frame.unpack(rest, 0), readWhole((int) length)));
  }

  private FrameException stray(ByteString start) throws IOException {
    ByteString bytes = start.concat(read(Math.min(in.available(), SHOWN_BYTES - start.size())));
    return new FrameException(
        "nothing but frames on stdout; text belongs on stderr",
        quote(bytes) + " where a frame should begin");
  }

  /** The first bytes as text, with escapes for all but printable ASCII. */
  static String quote(ByteString bytes) {
    StringBuilder text = new StringBuilder("\"");
    for (byte each : bytes.substring(0, Math.min(bytes.size(), SHOWN_BYTES)).toByteArray()) {
      if (each == '\n') {
        text.append("\\n");
      } else if (each >= ' ' && each <= '~') {
        text.append((char) each);
      } else {
        text.append("\\x").append(HexFormat.of().toHexDigits(each));
      }
    }
    return text.append('"').toString();
  }

  private static String hex(ByteString bytes) {
    return HexFormat.ofDelimiter(" ").formatHex(bytes.toByteArray());
  }

  private ByteString readWhole(int length) throws IOException {
    ByteString bytes = read(length);
    if (bytes.size() < length) {
      throw new EOFException("it ended inside a frame");
    }
    return bytes;
  }

  private ByteString read(int length) throws IOException {
    return UnsafeByteOperations.unsafeWrap(in.readNBytes(length));
  }
}
