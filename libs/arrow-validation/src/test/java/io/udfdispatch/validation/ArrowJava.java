package io.udfdispatch.validation;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.NullVector;
import org.apache.arrow.vector.VariableWidthFieldVector;
import org.apache.arrow.vector.VectorLoader;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.complex.DenseUnionVector;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.apache.arrow.vector.complex.LargeListVector;
import org.apache.arrow.vector.complex.LargeListViewVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.ListViewVector;
import org.apache.arrow.vector.complex.RunEndEncodedVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.complex.UnionVector;
import org.apache.arrow.vector.ipc.ReadChannel;
import org.apache.arrow.vector.ipc.WriteChannel;
import org.apache.arrow.vector.ipc.message.ArrowDictionaryBatch;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.ipc.message.MessageSerializer;
import org.apache.arrow.vector.types.Types.MinorType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** Writes and reads messages with Arrow's own library, whose bounds checks are on. */
final class ArrowJava {
  private static final int MOST_ROWS_READ = 1000;
  private static final long MOST_MEMORY = 64 << 20;

  private ArrowJava() {}

  /** Every third value is null, where the field allows it. */
  static ByteBuffer batch(Field field, int rows) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (BufferAllocator allocator = new RootAllocator();
        FieldVector vector = field.createVector(allocator)) {
      vector.allocateNew();
      fill(vector, rows);
      VectorSchemaRoot root = new VectorSchemaRoot(List.of(field), List.of(vector), rows);
      try (ArrowRecordBatch batch = new VectorUnloader(root).getRecordBatch()) {
        MessageSerializer.serialize(new WriteChannel(Channels.newChannel(bytes)), batch);
      }
    }
    return ByteBuffer.wrap(bytes.toByteArray());
  }

  private static void fill(FieldVector vector, int rows) {
    int each = vector instanceof FixedSizeListVector lists ? lists.getListSize() : 1;
    vector.getChildrenFromFields().forEach(child -> fill(child, rows * each));
    boolean mayBeNull = vector.getField().isNullable();
    for (int row = 0; row < rows; row++) {
      if (vector instanceof UnionVector union) {
        union.setType(row, MinorType.INT);
      } else if (vector instanceof DenseUnionVector union) {
        union.setTypeId(row, (byte) 0);
        union.setOffset(row, row);
      } else if (!mayBeNull || row % 3 != 1) {
        define(vector, row);
      }
    }
    vector.setValueCount(rows);
  }

  private static void define(FieldVector vector, int row) {
    if (vector instanceof IntVector numbers) {
      numbers.set(row, row + 1);
    } else if (vector instanceof BaseFixedWidthVector values) {
      values.setIndexDefined(row);
    } else if (vector instanceof VariableWidthFieldVector strings) {
      strings.setSafe(row, "aé€\uD83D\uDE00".repeat(row % 4).getBytes(UTF_8));
    } else if (vector instanceof ListVector lists) {
      lists.startNewValue(row);
      lists.endValue(row, 1);
    } else if (vector instanceof LargeListVector lists) {
      lists.startNewValue(row);
      lists.endValue(row, 1);
    } else if (vector instanceof ListViewVector lists) {
      lists.startNewValue(row);
      lists.endValue(row, 1);
    } else if (vector instanceof LargeListViewVector lists) {
      lists.startNewValue(row);
      lists.endValue(row, 1);
    } else if (vector instanceof FixedSizeListVector lists) {
      lists.setNotNull(row);
    } else if (vector instanceof StructVector struct) {
      struct.setIndexDefined(row);
    } else if (!(vector instanceof NullVector || vector instanceof RunEndEncodedVector)) {
      throw new AssertionError(vector.getField());
    }
  }

  /** Throws unless the batch loads, and its values can be had. */
  static void read(Field field, byte[] message) throws IOException {
    try (BufferAllocator allocator = new RootAllocator(MOST_MEMORY);
        ArrowRecordBatch batch =
            MessageSerializer.deserializeRecordBatch(channel(message), allocator)) {
      read(field, batch, allocator);
    }
  }

  static void readDictionary(Field values, byte[] message) throws IOException {
    try (BufferAllocator allocator = new RootAllocator(MOST_MEMORY);
        ArrowDictionaryBatch batch =
            MessageSerializer.deserializeDictionaryBatch(channel(message), allocator)) {
      read(values, batch.getDictionary(), allocator);
    }
  }

  private static void read(Field field, ArrowRecordBatch batch, BufferAllocator allocator) {
    try (VectorSchemaRoot root = VectorSchemaRoot.create(new Schema(List.of(field)), allocator)) {
      new VectorLoader(root).load(batch);
      for (int row = 0; row < Math.min(root.getRowCount(), MOST_ROWS_READ); row++) {
        readValue(root.getVector(0), row);
      }
    }
  }

  /** A calendar may refuse a number, so one of fixed width is only hashed. */
  private static void readValue(FieldVector vector, int row) {
    Object unused =
        vector instanceof BaseFixedWidthVector ? vector.hashCode(row) : vector.getObject(row);
  }

  static Schema readSchema(byte[] message) throws IOException {
    return MessageSerializer.deserializeSchema(channel(message));
  }

  private static ReadChannel channel(byte[] message) {
    return new ReadChannel(Channels.newChannel(new ByteArrayInputStream(message)));
  }
}
