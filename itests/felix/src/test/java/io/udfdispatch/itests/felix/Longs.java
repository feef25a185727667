package io.udfdispatch.itests.felix;

import io.udfdispatch.api.InputBatch;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.VectorLoader;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.ipc.ReadChannel;
import org.apache.arrow.vector.ipc.WriteChannel;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.ipc.message.MessageSerializer;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** Messages of one bigint column, by Arrow's own serializer, as Spark would write them. */
final class Longs {
  private static final Schema SCHEMA =
      new Schema(List.of(Field.nullable("n", new ArrowType.Int(64, true))));

  private Longs() {}

  static byte[] schema() {
    return SCHEMA.serializeAsMessage();
  }

  static InputBatch encode(long[] values) {
    try (BufferAllocator allocator = new RootAllocator();
        VectorSchemaRoot root = VectorSchemaRoot.create(SCHEMA, allocator)) {
      for (int row = 0; row < values.length; row++) {
        ((BigIntVector) root.getVector(0)).setSafe(row, values[row]);
      }
      root.setRowCount(values.length);
      ByteArrayOutputStream message = new ByteArrayOutputStream();
      try (ArrowRecordBatch batch = new VectorUnloader(root).getRecordBatch()) {
        MessageSerializer.serialize(new WriteChannel(Channels.newChannel(message)), batch);
      }
      return InputBatch.of(ByteBuffer.wrap(message.toByteArray()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static long[] decode(ByteBuffer message) {
    byte[] bytes = new byte[message.remaining()];
    message.get(bytes);
    ReadChannel channel = new ReadChannel(Channels.newChannel(new ByteArrayInputStream(bytes)));
    try (BufferAllocator allocator = new RootAllocator();
        VectorSchemaRoot root = VectorSchemaRoot.create(SCHEMA, allocator);
        ArrowRecordBatch batch = MessageSerializer.deserializeRecordBatch(channel, allocator)) {
      new VectorLoader(root).load(batch);
      BigIntVector column = (BigIntVector) root.getVector(0);
      return IntStream.range(0, root.getRowCount()).mapToLong(column::get).toArray();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
