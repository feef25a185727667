package io.udfdispatch.worker.grpc;

import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.MessageLite;
import io.grpc.Drainable;
import io.grpc.KnownLength;
import io.grpc.MethodDescriptor;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;

/** Hands gRPC messages that are already encoded, and takes small ones as they are. */
final class Frames implements MethodDescriptor.Marshaller<ByteBuffer> {
  /** The tag of {@code data} in UdfRequest and UdfResponse: field 2, length-delimited. */
  static final byte ENVELOPE_TAG = 0x12;

  /** The tag of {@code data} in DataRequest and DataResponse: field 1, length-delimited. */
  static final byte DATA_TAG = 0x0a;

  /** Two tags, and two lengths of at most five bytes. */
  static final int MAX_HEADER_BYTES = 12;

  static ByteBuffer of(MessageLite message) {
    return ByteBuffer.wrap(message.toByteArray());
  }

  /** Puts what precedes {@code size} bytes of data in a UdfRequest or a UdfResponse. */
  static void putDataHeader(ByteBuffer target, int size) {
    target.put(ENVELOPE_TAG);
    putLength(target, 1 + CodedOutputStream.computeUInt32SizeNoTag(size) + size);
    target.put(DATA_TAG);
    putLength(target, size);
  }

  private static void putLength(ByteBuffer target, int length) {
    int rest = length;
    while (rest >= 0x80) {
      target.put((byte) (rest | 0x80));
      rest >>>= 7;
    }
    target.put((byte) rest);
  }

  @Override
  public InputStream stream(ByteBuffer frame) {
    return new FrameStream(frame);
  }

  @Override
  public ByteBuffer parse(InputStream stream) {
    try {
      return ByteBuffer.wrap(stream.readAllBytes());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** With these two interfaces, gRPC copies the array straight into its own buffers. */
  private static final class FrameStream extends ByteArrayInputStream
      implements KnownLength, Drainable {
    FrameStream(ByteBuffer frame) {
      super(frame.array(), frame.arrayOffset() + frame.position(), frame.remaining());
    }

    @Override
    public int drainTo(OutputStream target) throws IOException {
      int size = count - pos;
      target.write(buf, pos, size);
      pos = count;
      return size;
    }
  }
}
