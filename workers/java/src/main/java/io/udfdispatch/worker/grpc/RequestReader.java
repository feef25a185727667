package io.udfdispatch.worker.grpc;

import static java.util.Objects.requireNonNull;

import io.grpc.HasByteBuffer;
import io.grpc.KnownLength;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.udfdispatch.support.wire.DataFraming;
import io.udfdispatch.worker.protocol.Session;
import io.udfdispatch.worker.run.Errors;
import io.udfdispatch.worker.run.ReceivedData;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.apache.spark.udf.worker.UdfRequest;

/**
 * Reads a UdfRequest as a call on a session. HTTP/2 frames are gathered into one pooled buffer, and
 * a data message stays there: protobuf, which would copy it to the heap, sees only the others.
 */
final class RequestReader {
  /** What functions may hold of Netty's memory, which is limited. Beyond it they get copies. */
  private static final long MOST_KEPT_BYTES = 16 << 20;

  private final ByteBufAllocator allocator;
  private final AtomicLong keptBytes = new AtomicLong();

  RequestReader(ByteBufAllocator allocator) {
    this.allocator = allocator;
  }

  /** {@code longest} is the session's own limit. A longer message is not read. */
  Consumer<Session> read(InputStream stream, int longest) {
    try {
      // Only a compressed message has no length.
      InputStream plain =
          stream instanceof KnownLength
              ? stream
              : new ByteArrayInputStream(stream.readNBytes(longest + 1));
      int length = plain.available();
      return length > longest ? session -> session.onTooLarge(length) : decode(plain, length);
    } catch (IOException e) {
      return session -> session.onUnreadable("A message is not a UdfRequest: " + e.getMessage());
    } catch (OutOfMemoryError e) {
      // By default, -Xmx limits direct memory too.
      return session -> session.onUnreadable(Errors.noRoomForMessage());
    }
  }

  private Consumer<Session> decode(InputStream stream, int length) throws IOException {
    // Arrow's part ends the message and is whole words long, so this aligns its buffers.
    int padding = Math.floorMod(-length, Long.BYTES);
    ByteBuf message = allocator.directBuffer(padding + length).setIndex(padding, padding);
    try {
      gather(stream, message);
      ByteBuffer bytes = message.nioBuffer();
      Optional<ByteBuffer> batch = DataFraming.batchOf(bytes);
      if (batch.isPresent()) {
        return data(new ReceivedData(batch.get(), message.retain()::release, () -> keep(message)));
      }
      UdfRequest request = UdfRequest.parseFrom(bytes);
      return request.hasData()
          ? data(new ReceivedData(request.getData().getData().asReadOnlyByteBuffer(), () -> {}))
          : session -> session.onControl(request.getControl());
    } finally {
      message.release();
    }
  }

  private Optional<Runnable> keep(ByteBuf message) {
    if (keptBytes.get() >= MOST_KEPT_BYTES) {
      return Optional.empty();
    }
    int size = message.retain().capacity();
    keptBytes.addAndGet(size);
    return Optional.of(
        () -> {
          keptBytes.addAndGet(-size);
          message.release();
        });
  }

  private static Consumer<Session> data(ReceivedData data) {
    return session -> session.onData(data);
  }

  private static void gather(InputStream stream, ByteBuf into) throws IOException {
    if (stream instanceof HasByteBuffer source && source.byteBufferSupported()) {
      while (stream.available() > 0) {
        ByteBuffer piece = requireNonNull(source.getByteBuffer());
        if (!piece.hasRemaining()) {
          break;
        }
        int size = piece.remaining();
        into.writeBytes(piece);
        stream.skipNBytes(size);
      }
    }
    if (stream.available() > 0) {
      into.writeBytes(stream.readAllBytes());
    }
  }
}
