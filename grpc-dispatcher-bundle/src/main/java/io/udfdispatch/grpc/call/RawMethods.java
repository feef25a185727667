package io.udfdispatch.grpc.call;

import io.grpc.KnownLength;
import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.Marshaller;
import io.grpc.MethodDescriptor.MethodType;
import io.udfdispatch.protocol.ExecuteCodec;
import io.udfdispatch.protocol.ManageCodec;
import io.udfdispatch.spi.BatchBuffer;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;

/** Describes calls whose messages gRPC passes on as they are. The protocol bundle reads them. */
final class RawMethods {
  private static final Marshaller<InputStream> RAW =
      new Marshaller<>() {
        @Override
        public InputStream stream(InputStream message) {
          return message;
        }

        // gRPC closes the stream once the listener's onMessage has returned.
        @Override
        public InputStream parse(InputStream message) {
          return message;
        }
      };

  static final MethodDescriptor<InputStream, InputStream> EXECUTE =
      method(MethodType.BIDI_STREAMING, ExecuteCodec.METHOD);
  static final MethodDescriptor<InputStream, InputStream> MANAGE =
      method(MethodType.UNARY, ManageCodec.METHOD);

  private RawMethods() {}

  private static MethodDescriptor<InputStream, InputStream> method(MethodType type, String name) {
    return MethodDescriptor.newBuilder(RAW, RAW).setType(type).setFullMethodName(name).build();
  }

  /** Copies a received message out of gRPC's frames. gRPC has already checked its size. */
  static BatchBuffer read(InputStream message, BufferPool pool) throws IOException {
    if (!(message instanceof KnownLength)) {
      // Only a compressed message has no length.
      return BatchBuffer.of(ByteBuffer.wrap(message.readAllBytes()));
    }
    BatchBuffer buffer = pool.allocate(message.available());
    ByteBuffer target = buffer.bytes();
    if (message.readNBytes(target.array(), target.arrayOffset(), target.limit()) < target.limit()) {
      throw new EOFException("A message is shorter than its length.");
    }
    return buffer;
  }
}
