package io.udfdispatch.conformance.stdio;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Parser;
import java.nio.ByteBuffer;

/** One frame. Its stream is an unsigned number. */
public record Frame(Kind kind, int stream, ByteString body) {
  /** A frame whose body is these numbers, or none. */
  public static Frame of(Kind kind, int stream, long... numbers) {
    return new Frame(kind, stream, pack(numbers));
  }

  /** One of the numbers that the body consists of. */
  public long number(int index) {
    return unpack(body, index);
  }

  public ByteString bytes() {
    return bytes(kind.number(), stream, body);
  }

  static ByteString bytes(int kind, int stream, ByteString body) {
    return pack(kind, stream, body.size()).concat(body);
  }

  static long unpack(ByteString numbers, int index) {
    return Integer.toUnsignedLong(
        numbers.asReadOnlyByteBuffer().slice().order(LITTLE_ENDIAN).getInt(index * Integer.BYTES));
  }

  private static ByteString pack(long... numbers) {
    ByteBuffer bytes = ByteBuffer.allocate(numbers.length * Integer.BYTES).order(LITTLE_ENDIAN);
    for (long number : numbers) {
      bytes.putInt((int) number);
    }
    return ByteString.copyFrom(bytes.flip());
  }

  @Override
  public String toString() {
    return kind + " " + Integer.toUnsignedString(stream);
  }

  /** The body as a protocol message. The words say what the format asks for. */
  <T> T parse(Parser<T> parser, String expected) throws FrameException {
    try {
      return parser.parseFrom(body);
    } catch (InvalidProtocolBufferException e) {
      throw new FrameException(expected, this + " with " + FrameInput.quote(body));
    }
  }
}
