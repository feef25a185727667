package io.udfdispatch.validation;

import io.udfdispatch.validation.Field.Encoding;
import io.udfdispatch.validation.Layout.Shape;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Walks a {@code RecordBatch} of Arrow's {@code Message.fbs} along its schema, and checks it. */
final class Batch {
  /**
   * Nulls, runs and empty structs have values that take no bytes, yet readers allocate and loop for
   * them. A batch may have this many values, and some more for each byte of its body.
   */
  private static final long FREE_VALUES = 1 << 27;

  private static final long VALUES_PER_BYTE = 32;
  private static final int MOST_BUFFERS = 1 << 20;

  /** A node and a buffer are each two longs. */
  private static final int PAIR = 2 * Long.BYTES;

  private static final int LENGTH = 0;
  private static final int NODES = 1;
  private static final int BUFFERS = 2;
  private static final int COMPRESSION = 3;
  private static final int VIEW_BUFFER_COUNTS = 4;

  /** The highest index that a batch has into a dictionary, and where. */
  record Reach(long index, Field field) {
    Reach further(Reach other) {
      return other.index > index ? other : this;
    }
  }

  private final Message message;
  private final ByteBuffer nodes;
  private final ByteBuffer buffers;
  private final ByteBuffer viewBufferCounts;
  private final Map<Long, Reach> reaches = new HashMap<>();
  private final long rows;
  private long valuesLeft;
  private long bytesLeft;

  private Batch(Table header, Message message) {
    this.message = message;
    nodes = header.vector(NODES, PAIR);
    buffers = header.vector(BUFFERS, PAIR);
    viewBufferCounts = header.vector(VIEW_BUFFER_COUNTS, Long.BYTES);
    rows = header.number(LENGTH, Long.BYTES, 0);
    bytesLeft = message.body().limit();
    valuesLeft = FREE_VALUES + VALUES_PER_BYTE * bytesLeft;
  }

  /** Checks all but the indexes into dictionaries, which are left in {@link #reaches}. */
  static Batch check(List<Field> fields, Table header, Message message) {
    if (header.table(COMPRESSION).isPresent()) {
      throw new InvalidArrowException("a batch has compression, and so cannot be checked");
    }
    Batch batch = new Batch(header, message);
    batch.check(fields);
    return batch;
  }

  long rows() {
    return rows;
  }

  /** By the id of the dictionary. */
  Map<Long, Reach> reaches() {
    return reaches;
  }

  private void check(List<Field> fields) {
    if (rows < 0 || rows > Math.min(valuesLeft, Integer.MAX_VALUE)) {
      throw new InvalidArrowException(
          "a batch claims %s rows in %s bytes".formatted(rows, message.body().limit()));
    }
    if (buffers.limit() / PAIR > MOST_BUFFERS) {
      throw new InvalidArrowException("a batch has more than " + MOST_BUFFERS + " buffers");
    }
    for (Field field : fields) {
      int length = column(field).length();
      if (length != rows) {
        throw field.fault("%s values in a batch of %s rows".formatted(length, rows));
      }
    }
    if (nodes.hasRemaining() || buffers.hasRemaining() || viewBufferCounts.hasRemaining()) {
      throw new InvalidArrowException("a batch has more fields or buffers than its schema");
    }
  }

  private Column column(Field field) {
    long length = next(nodes, field, "no place in the batch");
    long nulls = nodes.getLong();
    if (length < 0 || length > Math.min(valuesLeft, Integer.MAX_VALUE)) {
      throw field.fault(
          "%s values, which a batch of %s bytes cannot have"
              .formatted(length, message.body().limit()));
    }
    valuesLeft -= length;
    if (nulls < 0 || nulls > length) {
      throw field.fault("a null count of %s in %s values".formatted(nulls, length));
    }
    Encoding encoding = field.encoding();
    Layout layout = encoding == null ? field.layout() : Shape.FIXED.of(encoding.width());
    // Some readers then expect a validity bitmap, and take every later buffer for another.
    if (message.old() && !layout.shape().hasValidity() && layout.shape() != Shape.NULL) {
      throw field.fault("a union or runs in metadata version 4, on whose layout readers disagree");
    }
    List<ByteBuffer> own = buffers(field, layout.shape());
    List<Column> children = new ArrayList<>();
    if (encoding == null) {
      field.children().forEach(child -> children.add(column(child)));
    }
    Column column = new Column(field, (int) length, (int) nulls, own, children);
    ColumnRules.check(column, layout);
    if (encoding != null) {
      reaches.merge(
          encoding.id(), new Reach(highestIndex(column, encoding), field), Reach::further);
    }
    return column;
  }

  private List<ByteBuffer> buffers(Field field, Shape shape) {
    long extra = shape.hasViews() ? next(viewBufferCounts, field, "no count of its buffers") : 0;
    if (extra < 0 || extra > MOST_BUFFERS) {
      throw field.fault(extra + " data buffers");
    }
    List<ByteBuffer> own = new ArrayList<>();
    while (own.size() < shape.buffers + extra) {
      own.add(buffer(field));
    }
    return own;
  }

  private ByteBuffer buffer(Field field) {
    long offset = next(buffers, field, "too few buffers");
    long length = buffers.getLong();
    int size = message.body().limit();
    if (offset < 0 || length < 0 || length > size - offset) {
      throw field.fault(
          "a buffer of %s bytes at %s, in a body of %s".formatted(length, offset, size));
    }
    if (length > 0 && offset % Message.ALIGNMENT != 0) {
      throw field.fault("a buffer that is not aligned to 8 bytes");
    }
    // Else a small message could be read, or copied, any number of times.
    bytesLeft -= length;
    if (bytesLeft < 0) {
      throw field.fault("a buffer that overlaps others");
    }
    return Column.slice(message.body(), (int) offset, (int) length);
  }

  private static long next(ByteBuffer vector, Field field, String ifNone) {
    if (!vector.hasRemaining()) {
      throw field.fault(ifNone);
    }
    return vector.getLong();
  }

  /** Returns -1 if all are null. The index of a null has no meaning. */
  private static long highestIndex(Column column, Encoding encoding) {
    int width = encoding.width();
    long mask = encoding.signed() ? -1 : -1L >>> (Long.SIZE - width * Byte.SIZE);
    ByteBuffer indexes = column.values(1, width);
    long highest = -1;
    for (int row = 0; row < column.length(); row++) {
      if (!column.isNull(row)) {
        long index = Column.signed(indexes, row * width, width) & mask;
        if (index < 0) {
          throw column.fault(row, "the dictionary index " + index);
        }
        highest = Math.max(highest, index);
      }
    }
    return highest;
  }
}
