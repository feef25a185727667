package io.udfdispatch.functions.codec;

import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.functions.calls.Codec;
import io.udfdispatch.functions.calls.Codec.Answer;
import io.udfdispatch.functions.wire.OutputMessages;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorLoader;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ReadChannel;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.ipc.message.MessageSerializer;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.arrow.vector.util.ByteArrayReadableSeekableByteChannel;
import org.apache.arrow.vector.util.VectorSchemaRootAppender;

/**
 * Joins all output for one call into one batch. It waits on the heap, so a failure leaves nothing
 * to free. Not thread-safe.
 */
final class VectorReader implements Codec.Reader {
  private final OutputMessages messages;
  private final BufferAllocator allocator;
  private final List<byte[]> batches = new ArrayList<>();
  private byte[] schema;

  VectorReader(Optional<ByteBuffer> declared, OutputMessages messages, BufferAllocator allocator) {
    this.messages = messages;
    this.allocator = allocator;
    schema = declared.map(VectorReader::copy).orElseGet(new Schema(List.of())::serializeAsMessage);
  }

  @Override
  public boolean add(ByteBuffer message, int calls) {
    if (messages.next(message).isPresent()) {
      batches.add(copy(message));
    } else if (batches.isEmpty()) {
      schema = copy(message);
    } else {
      throw UdfException.of(
          Kind.FUNCTION, "The function's output changed its types within a call.");
    }
    return false;
  }

  @Override
  public List<Answer> take(int calls) {
    try {
      return List.of(Answer.of(join()));
    } catch (IOException | RuntimeException failure) {
      throw UdfException.builder(Kind.PROTOCOL, "Cannot load the function's output: " + failure)
          .cause(failure)
          .build();
    } finally {
      batches.clear();
    }
  }

  private VectorSchemaRoot join() throws IOException {
    Schema columns = MessageSerializer.deserializeSchema(channel(schema));
    VectorSchemaRoot whole = VectorSchemaRoot.create(columns, allocator);
    try {
      if (batches.size() == 1) {
        load(batches.get(0), whole);
        return whole;
      }
      whole.allocateNew();
      for (byte[] batch : batches) {
        try (VectorSchemaRoot part = VectorSchemaRoot.create(columns, allocator)) {
          load(batch, part);
          VectorSchemaRootAppender.append(whole, part);
        }
      }
      return whole;
    } catch (IOException | RuntimeException | Error failure) {
      whole.close();
      throw failure;
    }
  }

  private void load(byte[] message, VectorSchemaRoot target) throws IOException {
    try (ArrowRecordBatch batch =
        MessageSerializer.deserializeRecordBatch(channel(message), allocator)) {
      new VectorLoader(target).load(batch);
    }
  }

  private static ReadChannel channel(byte[] message) {
    return new ReadChannel(new ByteArrayReadableSeekableByteChannel(message));
  }

  private static byte[] copy(ByteBuffer message) {
    byte[] bytes = new byte[message.remaining()];
    message.get(message.position(), bytes);
    return bytes;
  }
}
