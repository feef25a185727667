package io.udfdispatch.itests.lifetime;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import com.google.flatbuffers.FlatBufferBuilder;
import io.udfdispatch.api.Input;
import io.udfdispatch.api.InputBatch;
import io.udfdispatch.api.InputSource;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.util.List;
import org.apache.arrow.flatbuf.Buffer;
import org.apache.arrow.flatbuf.FieldNode;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.flatbuf.MessageHeader;
import org.apache.arrow.flatbuf.MetadataVersion;
import org.apache.arrow.flatbuf.RecordBatch;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * A table of one bigint column, n, that counts up. It is written and read with no vectors, so all
 * the direct memory of a host that uses it is the platform's.
 */
public final class Numbers implements InputSource {
  private static final int PREFIX = 8;

  /** Made once, since Arrow's serializer fails on a thread that has been interrupted. */
  private static final byte[] SCHEMA =
      new Schema(List.of(Field.nullable("n", new ArrowType.Int(64, true)))).serializeAsMessage();

  private final int rows;
  private final long end;
  private long next;

  public Numbers(long first, long batches, int rows) {
    this.rows = rows;
    next = first;
    end = first + batches * rows;
  }

  public static byte[] schema() {
    return SCHEMA.clone();
  }

  /** The column of a data message. */
  public static LongBuffer read(ByteBuffer message) {
    ByteBuffer bytes = message.slice().order(LITTLE_ENDIAN);
    int headerSize = bytes.getInt(4);
    RecordBatch batch = new RecordBatch();
    Message.getRootAsMessage(bytes.slice(PREFIX, headerSize)).header(batch);
    if (batch.nodes(0).nullCount() != 0) {
      throw new IllegalStateException("The column has nulls.");
    }
    int start = PREFIX + headerSize + (int) batch.buffers(1).offset();
    return bytes
        .slice(start, (int) batch.length() * Long.BYTES)
        .order(LITTLE_ENDIAN)
        .asLongBuffer();
  }

  @Override
  public Input next() {
    if (next == end) {
      return Input.END;
    }
    long first = next;
    next += rows;
    byte[] header = header();
    return new InputBatch() {
      @Override
      public int size() {
        return PREFIX + header.length + rows * Long.BYTES;
      }

      @Override
      public void writeTo(ByteBuffer target) {
        target.order(LITTLE_ENDIAN).putInt(-1).putInt(header.length).put(header);
        for (int row = 0; row < rows; row++) {
          target.putLong(first + row);
        }
      }
    };
  }

  /** Its length is a multiple of eight, since it holds longs. */
  private byte[] header() {
    long bodySize = (long) rows * Long.BYTES;
    FlatBufferBuilder builder = new FlatBufferBuilder();
    RecordBatch.startNodesVector(builder, 1);
    FieldNode.createFieldNode(builder, rows, 0);
    int nodes = builder.endVector();
    // A vector is built from its end: the values, then an empty validity buffer.
    RecordBatch.startBuffersVector(builder, 2);
    Buffer.createBuffer(builder, 0, bodySize);
    Buffer.createBuffer(builder, 0, 0);
    int buffers = builder.endVector();
    int batch = RecordBatch.createRecordBatch(builder, rows, nodes, buffers, 0, 0);
    builder.finish(
        Message.createMessage(
            builder, MetadataVersion.V5, MessageHeader.RecordBatch, batch, bodySize, 0));
    return builder.sizedByteArray();
  }
}
