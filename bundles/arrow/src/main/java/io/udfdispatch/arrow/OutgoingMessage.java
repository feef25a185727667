package io.udfdispatch.arrow;

import com.google.flatbuffers.FlatBufferBuilder;
import io.udfdispatch.api.InputBatch;
import io.udfdispatch.validation.Column;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.flatbuf.Buffer;
import org.apache.arrow.flatbuf.DictionaryBatch;
import org.apache.arrow.flatbuf.FieldNode;
import org.apache.arrow.flatbuf.MessageHeader;
import org.apache.arrow.flatbuf.RecordBatch;
import org.apache.arrow.vector.ipc.message.IpcOption;
import org.apache.arrow.vector.ipc.message.MessageSerializer;
import org.apache.arrow.vector.types.pojo.Schema;

/** One encapsulated IPC message, whose body stays where it is until the message is written. */
final class OutgoingMessage implements InputBatch {
  private static final int ALIGNMENT = 8;
  private static final byte[] PADDING = new byte[ALIGNMENT];

  private final List<ByteBuffer> parts = new ArrayList<>();
  private final int size;

  private OutgoingMessage(FlatBufferBuilder builder, byte type, int header, List<ByteBuffer> body) {
    ByteBuffer metadata =
        MessageSerializer.serializeMessage(
                builder, type, header, paddedSize(body), IpcOption.DEFAULT)
            .slice();
    parts.add(
        ByteBuffer.allocate(8)
            .order(ByteOrder.LITTLE_ENDIAN)
            .putInt(0, MessageSerializer.IPC_CONTINUATION_TOKEN)
            .putInt(4, (int) padded(metadata)));
    parts.add(metadata);
    parts.addAll(body);
    long total = paddedSize(parts);
    if (total > Integer.MAX_VALUE) {
      throw new ArrowDataException(
          "A batch of %s bytes is too large for one message. Use smaller batches."
              .formatted(total));
    }
    size = (int) total;
  }

  static OutgoingMessage schema(Schema schema) {
    FlatBufferBuilder builder = new FlatBufferBuilder();
    return new OutgoingMessage(builder, MessageHeader.Schema, schema.getSchema(builder), List.of());
  }

  static OutgoingMessage batch(int rows, List<Column> columns) {
    FlatBufferBuilder builder = new FlatBufferBuilder();
    Body body = new Body(columns);
    return new OutgoingMessage(
        builder, MessageHeader.RecordBatch, body.describe(builder, rows), body.buffers);
  }

  static OutgoingMessage dictionary(long id, Column values) {
    FlatBufferBuilder builder = new FlatBufferBuilder();
    Body body = new Body(List.of(values));
    int header =
        DictionaryBatch.createDictionaryBatch(
            builder, id, body.describe(builder, values.length()), false);
    return new OutgoingMessage(builder, MessageHeader.DictionaryBatch, header, body.buffers);
  }

  @Override
  public int size() {
    return size;
  }

  @Override
  public void writeTo(ByteBuffer target) {
    for (ByteBuffer part : parts) {
      target.put(part.duplicate()).put(PADDING, 0, (int) (padded(part) - part.limit()));
    }
  }

  private static long padded(ByteBuffer buffer) {
    return (buffer.limit() + ALIGNMENT - 1L) & -ALIGNMENT;
  }

  private static long paddedSize(List<ByteBuffer> buffers) {
    long size = 0;
    for (ByteBuffer buffer : buffers) {
      size += padded(buffer);
    }
    return size;
  }

  /** Columns flattened depth first, as the format orders them. */
  private static final class Body {
    private final List<Column> nodes = new ArrayList<>();
    private final List<ByteBuffer> buffers = new ArrayList<>();
    private final List<Long> variadicCounts = new ArrayList<>();

    Body(List<Column> columns) {
      add(columns);
    }

    private void add(List<Column> columns) {
      for (Column column : columns) {
        nodes.add(column);
        buffers.addAll(column.buffers());
        if (column.shape().hasViews()) {
          variadicCounts.add((long) column.buffers().size() - column.shape().buffers());
        }
        add(column.children());
      }
    }

    /** FlatBuffers are built back to front. */
    int describe(FlatBufferBuilder builder, int rows) {
      RecordBatch.startNodesVector(builder, nodes.size());
      for (int i = nodes.size() - 1; i >= 0; i--) {
        FieldNode.createFieldNode(builder, nodes.get(i).length(), nodes.get(i).nullCount());
      }
      int nodeVector = builder.endVector();
      RecordBatch.startBuffersVector(builder, buffers.size());
      long offset = paddedSize(buffers);
      for (int i = buffers.size() - 1; i >= 0; i--) {
        offset -= padded(buffers.get(i));
        Buffer.createBuffer(builder, offset, buffers.get(i).limit());
      }
      int bufferVector = builder.endVector();
      int countVector =
          variadicCounts.isEmpty()
              ? 0
              : RecordBatch.createVariadicBufferCountsVector(
                  builder, variadicCounts.stream().mapToLong(Long::longValue).toArray());
      return RecordBatch.createRecordBatch(builder, rows, nodeVector, bufferVector, 0, countVector);
    }
  }
}
