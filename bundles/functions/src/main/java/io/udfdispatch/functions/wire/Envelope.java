package io.udfdispatch.functions.wire;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import com.google.flatbuffers.FlatBufferBuilder;
import java.nio.ByteBuffer;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.flatbuf.MetadataVersion;

/** What comes before the body of an IPC message. */
final class Envelope {
  static final int ALIGNMENT = 8;

  private static final int CONTINUATION = -1;

  private Envelope() {}

  /** The header is the table that the builder has made last. */
  static byte[] around(FlatBufferBuilder builder, byte headerType, int header, long bodyBytes) {
    builder.finish(
        Message.createMessage(builder, MetadataVersion.V5, headerType, header, bodyBytes, 0));
    ByteBuffer metadata = builder.dataBuffer();
    int length = aligned(metadata.remaining());
    return ByteBuffer.allocate(2 * Integer.BYTES + length)
        .order(LITTLE_ENDIAN)
        .putInt(CONTINUATION)
        .putInt(length)
        .put(metadata)
        .array();
  }

  static int aligned(int bytes) {
    return (bytes + ALIGNMENT - 1) & -ALIGNMENT;
  }
}
