package io.udfdispatch.functions.codec;

import io.udfdispatch.api.InputBatch;
import io.udfdispatch.functions.calls.Codec;
import io.udfdispatch.functions.wire.OutputMessages;
import io.udfdispatch.validation.Addition;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.Reader;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.ipc.WriteChannel;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.ipc.message.MessageSerializer;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** Each call is one batch. Only this class and its reader need Arrow Java. */
public final class VectorCodec implements Codec {
  private static final int METADATA_BYTES = 1024;

  private final String function;
  private final Schema schema;
  private final Optional<ByteBuffer> declared;
  private final BufferAllocator allocator;

  /** The declared schema is that of the output, if the user has given one. */
  public VectorCodec(
      String function, Schema input, Optional<ByteBuffer> declared, BufferAllocator allocator) {
    if (!Buffer.class.getModule().isOpen("java.nio", Schema.class.getModule())) {
      throw new IllegalStateException(
          "Arrow's vectors need direct memory. Start the JVM with --add-opens=java.base/java.nio=ALL-UNNAMED.");
    }
    input.getFields().forEach(VectorCodec::requirePlain);
    this.function = function;
    this.declared = declared;
    this.allocator = allocator;
    schema = input;
  }

  private static void requirePlain(Field field) {
    if (field.getDictionary() != null) {
      throw new IllegalArgumentException(
          "The field %s has a dictionary. Decode it, or use VectorFunction."
              .formatted(field.getName()));
    }
    field.getChildren().forEach(VectorCodec::requirePlain);
  }

  public byte[] inputSchema() {
    return schema.serializeAsMessage();
  }

  @Override
  public Packed pack(@Nullable Object input) {
    if (!(input instanceof VectorSchemaRoot batch)
        || !new Schema(batch.getSchema().getFields()).equals(new Schema(schema.getFields()))) {
      Object given = input instanceof VectorSchemaRoot other ? other.getSchema() : null;
      throw Codec.refusal(function, "the input must have " + schema + ", and not " + given + ".")
          .build();
    }
    try (ArrowRecordBatch buffers = new VectorUnloader(batch).getRecordBatch()) {
      Bytes message = new Bytes(Math.toIntExact(buffers.computeBodyLength() + METADATA_BYTES));
      MessageSerializer.serialize(new WriteChannel(Channels.newChannel(message)), buffers);
      return new Packed(message.view(), message.size());
    } catch (IOException | RuntimeException failure) {
      throw Codec.refusal(function, "its input cannot be copied: " + failure)
          .cause(failure)
          .build();
    }
  }

  @Override
  public InputBatch batch(List<Packed> inputs) {
    return InputBatch.of((ByteBuffer) inputs.get(0).content());
  }

  @Override
  public Reader reader(Set<Addition> agreed) {
    return new VectorReader(declared, new OutputMessages(declared, agreed), allocator);
  }

  @Override
  public void discard(@Nullable Object result) {
    if (result instanceof VectorSchemaRoot batch) {
      batch.close();
    }
  }

  /** Lends its array, which saves a copy. */
  private static final class Bytes extends ByteArrayOutputStream {
    Bytes(int capacity) {
      super(capacity);
    }

    ByteBuffer view() {
      return ByteBuffer.wrap(buf, 0, count);
    }
  }
}
