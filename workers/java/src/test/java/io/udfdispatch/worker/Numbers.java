package io.udfdispatch.worker;

import com.google.protobuf.ByteString;
import java.io.IOException;
import java.io.UncheckedIOException;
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

/** Batches with one bigint column, framed by Arrow Java's own code, as Spark frames them. */
final class Numbers {
  static final Schema SCHEMA =
      new Schema(List.of(Field.nullable("n", new ArrowType.Int(64, true))));

  private Numbers() {}

  static ByteString message(Schema schema) {
    return ByteString.copyFrom(schema.serializeAsMessage());
  }

  static Schema schema(ByteString message) {
    return Schema.deserializeMessage(message.asReadOnlyByteBuffer());
  }

  static ByteString batch(long... values) {
    try (BufferAllocator allocator = new RootAllocator();
        VectorSchemaRoot root = VectorSchemaRoot.create(SCHEMA, allocator)) {
      BigIntVector vector = (BigIntVector) root.getVector(0);
      vector.allocateNew(values.length);
      for (int i = 0; i < values.length; i++) {
        vector.set(i, values[i]);
      }
      root.setRowCount(values.length);
      ByteString.Output out = ByteString.newOutput();
      try (ArrowRecordBatch batch = new VectorUnloader(root).getRecordBatch()) {
        MessageSerializer.serialize(new WriteChannel(Channels.newChannel(out)), batch);
      }
      return out.toByteString();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static long[] values(ByteString message) {
    return values(message, SCHEMA, 0);
  }

  static long[] values(ByteString message, Schema schema, int column) {
    ReadChannel in = new ReadChannel(Channels.newChannel(message.newInput()));
    try (BufferAllocator allocator = new RootAllocator();
        VectorSchemaRoot root = VectorSchemaRoot.create(schema, allocator);
        ArrowRecordBatch batch = MessageSerializer.deserializeRecordBatch(in, allocator)) {
      new VectorLoader(root).load(batch);
      BigIntVector vector = (BigIntVector) root.getVector(column);
      return IntStream.range(0, root.getRowCount()).mapToLong(vector::get).toArray();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
