package io.udfdispatch.functions.wire;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import com.google.flatbuffers.FlatBufferBuilder;
import io.udfdispatch.api.InputBatch;
import io.udfdispatch.functions.wire.ColumnType.Kind;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.arrow.flatbuf.Buffer;
import org.apache.arrow.flatbuf.FieldNode;
import org.apache.arrow.flatbuf.MessageHeader;
import org.apache.arrow.flatbuf.RecordBatch;
import org.jspecify.annotations.Nullable;

/**
 * Rows as a RecordBatch message.
 *
 * <p>A cell is null, a Boolean, a Long for an integer, date or time, a Double, a byte[] for text,
 * bytes or a decimal, or an Object[] of cells for a struct, a list, or a map's entries.
 */
public final class BatchWriter implements InputBatch {
  private static final byte[] NO_BYTES = {};
  private static final Object[] NO_CELLS = {};
  private static final int CELL_BYTES = 16;

  private record Node(int length, int nulls) {}

  private final List<Node> nodes = new ArrayList<>();
  private final List<byte[]> buffers = new ArrayList<>();
  private final byte[] envelope;
  private int bodyBytes;

  /** Each row is an Object[] with a cell for each column. */
  public BatchWriter(List<ColumnType> columns, @Nullable Object[] rows) {
    addFields(columns, rows);
    FlatBufferBuilder builder = new FlatBufferBuilder(256);
    // A FlatBuffer is built from its end.
    RecordBatch.startNodesVector(builder, nodes.size());
    for (int index = nodes.size() - 1; index >= 0; index--) {
      FieldNode.createFieldNode(builder, nodes.get(index).length(), nodes.get(index).nulls());
    }
    int nodeVector = builder.endVector();
    RecordBatch.startBuffersVector(builder, buffers.size());
    int offset = bodyBytes;
    for (int index = buffers.size() - 1; index >= 0; index--) {
      offset -= Envelope.aligned(buffers.get(index).length);
      Buffer.createBuffer(builder, offset, buffers.get(index).length);
    }
    int batch =
        RecordBatch.createRecordBatch(builder, rows.length, nodeVector, builder.endVector(), 0, 0);
    envelope = Envelope.around(builder, MessageHeader.RecordBatch, batch, bodyBytes);
  }

  /** About the memory that a cell takes, and at least what it takes in a message. */
  public static long bytesOf(@Nullable Object cell) {
    long bytes = CELL_BYTES;
    if (cell instanceof Object[] cells) {
      for (Object inner : cells) {
        bytes += bytesOf(inner);
      }
    }
    return cell instanceof byte[] raw ? bytes + raw.length : bytes;
  }

  @Override
  public int size() {
    return envelope.length + bodyBytes;
  }

  @Override
  public void writeTo(ByteBuffer target) {
    target.put(envelope);
    for (byte[] buffer : buffers) {
      target.put(buffer);
      for (int padding = -buffer.length & (Envelope.ALIGNMENT - 1); padding > 0; padding--) {
        target.put((byte) 0);
      }
    }
  }

  private void addFields(List<ColumnType> fields, @Nullable Object[] structs) {
    for (int field = 0; field < fields.size(); field++) {
      @Nullable Object[] cells = new Object[structs.length];
      for (int row = 0; row < cells.length; row++) {
        cells[row] = structs[row] instanceof Object[] struct ? struct[field] : null;
      }
      add(fields.get(field), cells);
    }
  }

  private void add(ColumnType type, @Nullable Object[] cells) {
    byte[] validity = new byte[(cells.length + 7) / 8];
    int nulls = cells.length;
    for (int row = 0; row < cells.length; row++) {
      if (cells[row] != null) {
        validity[row >> 3] |= (byte) (1 << (row & 7));
        nulls--;
      }
    }
    nodes.add(new Node(cells.length, nulls));
    if (type.kind() == Kind.NULL) {
      return;
    }
    addBuffer(nulls == 0 ? NO_BYTES : validity);
    switch (type.kind()) {
      case BOOLEAN -> addBits(cells);
      case TEXT, BINARY -> addBytes(cells);
      case LIST, MAP -> addLists(type.children().get(0), cells);
      case STRUCT -> addFields(type.children(), cells);
      case INTEGER, FLOAT, DECIMAL -> addFixed(type.bits() / Byte.SIZE, cells);
      case DATE -> addFixed(Integer.BYTES, cells);
      default -> addFixed(Long.BYTES, cells);
    }
  }

  private void addBits(@Nullable Object[] cells) {
    byte[] bits = new byte[(cells.length + 7) / 8];
    for (int row = 0; row < cells.length; row++) {
      bits[row >> 3] |= (byte) (Boolean.TRUE.equals(cells[row]) ? 1 << (row & 7) : 0);
    }
    addBuffer(bits);
  }

  private void addFixed(int width, @Nullable Object[] cells) {
    ByteBuffer values = newBuffer(cells.length * width);
    for (int row = 0; row < cells.length; row++) {
      int at = row * width;
      if (cells[row] instanceof Double number) {
        var unused =
            width == Float.BYTES
                ? values.putFloat(at, number.floatValue())
                : values.putDouble(at, number);
      } else if (cells[row] instanceof Long number) {
        switch (width) {
          case Byte.BYTES -> values.put(at, number.byteValue());
          case Short.BYTES -> values.putShort(at, number.shortValue());
          case Integer.BYTES -> values.putInt(at, number.intValue());
          default -> values.putLong(at, number);
        }
      } else if (cells[row] instanceof byte[] raw) {
        values.put(at, raw);
      }
    }
  }

  private void addBytes(@Nullable Object[] cells) {
    ByteBuffer offsets = newBuffer((cells.length + 1) * Integer.BYTES).putInt(0);
    int total = 0;
    for (Object cell : cells) {
      total += cell instanceof byte[] raw ? raw.length : 0;
      offsets.putInt(total);
    }
    ByteBuffer data = newBuffer(total);
    for (Object cell : cells) {
      data.put(cell instanceof byte[] raw ? raw : NO_BYTES);
    }
  }

  private void addLists(ColumnType element, @Nullable Object[] cells) {
    ByteBuffer offsets = newBuffer((cells.length + 1) * Integer.BYTES).putInt(0);
    List<@Nullable Object> elements = new ArrayList<>();
    for (Object cell : cells) {
      elements.addAll(Arrays.asList(cell instanceof Object[] list ? list : NO_CELLS));
      offsets.putInt(elements.size());
    }
    add(element, elements.toArray());
  }

  private ByteBuffer newBuffer(int bytes) {
    byte[] buffer = new byte[bytes];
    addBuffer(buffer);
    return ByteBuffer.wrap(buffer).order(LITTLE_ENDIAN);
  }

  private void addBuffer(byte[] buffer) {
    buffers.add(buffer);
    bodyBytes += Envelope.aligned(buffer.length);
  }
}
