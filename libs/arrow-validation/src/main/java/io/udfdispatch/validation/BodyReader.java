package io.udfdispatch.validation;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import io.udfdispatch.validation.Layout.Shape;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Cuts a message's body into columns, as its schema and its {@code RecordBatch} table say. */
final class BodyReader {
  /**
   * Nulls, runs and empty structs have values that take no bytes, yet readers allocate and loop for
   * them. Strict reading allows a batch this many values, and some more for each byte of its body.
   */
  private static final long FREE_VALUES = 1 << 27;

  private static final long VALUES_PER_BYTE = 32;
  private static final int MOST_BUFFERS_IF_STRICT = 1 << 20;

  /** A node and a buffer are each two longs. */
  private static final int PAIR = 2 * Long.BYTES;

  private static final int LENGTH = 0;
  private static final int NODES = 1;
  private static final int BUFFERS = 2;
  private static final int COMPRESSION = 3;
  private static final int VIEW_BUFFER_COUNTS = 4;

  private final Message message;
  private final UnaryOperator<ByteBuffer> decompress;
  private final ByteBuffer nodes;
  private final ByteBuffer buffers;
  private final ByteBuffer viewBufferCounts;
  private long valuesLeft;
  private long bytesLeft;

  private BodyReader(Message message, Table header, UnaryOperator<ByteBuffer> decompress) {
    this.message = message;
    this.decompress = decompress;
    nodes = header.vector(NODES, PAIR);
    buffers = header.vector(BUFFERS, PAIR);
    viewBufferCounts = header.vector(VIEW_BUFFER_COUNTS, Long.BYTES);
    bytesLeft = message.body().limit();
    valuesLeft = message.strict() ? FREE_VALUES + VALUES_PER_BYTE * bytesLeft : Long.MAX_VALUE;
  }

  /** Checks everything at the cheap level, except for the indexes into dictionaries. */
  static Batch read(
      List<ParsedField> fields, Message message, @Nullable Decompressor decompressor) {
    Table header = message.recordBatch();
    UnaryOperator<ByteBuffer> decompress =
        header
            .table(COMPRESSION)
            .map(compression -> codec(compression, decompressor))
            .orElse(UnaryOperator.identity());
    return new BodyReader(message, header, decompress)
        .batch(fields, header.number(LENGTH, Long.BYTES, 0));
  }

  private static UnaryOperator<ByteBuffer> codec(
      Table compression, @Nullable Decompressor decompressor) {
    if (decompressor == null) {
      throw new InvalidArrowException("a batch has compression, and so cannot be checked");
    }
    int codec = (int) compression.number(0, Byte.BYTES, 0);
    return bytes -> decompressor.decompress(codec, bytes).order(LITTLE_ENDIAN);
  }

  private Batch batch(List<ParsedField> fields, long rows) {
    if (!isPossibleLength(rows)) {
      throw new InvalidArrowException(
          "a batch claims %s rows in %s bytes".formatted(rows, message.body().limit()));
    }
    if (message.strict() && buffers.limit() / PAIR > MOST_BUFFERS_IF_STRICT) {
      throw new InvalidArrowException(
          "a batch has more than " + MOST_BUFFERS_IF_STRICT + " buffers");
    }
    List<Column> columns = columns(fields);
    for (Column column : columns) {
      if (column.length() != rows) {
        throw column
            .field()
            .fault("%s values in a batch of %s rows".formatted(column.length(), rows));
      }
    }
    if (nodes.hasRemaining() || buffers.hasRemaining() || viewBufferCounts.hasRemaining()) {
      throw new InvalidArrowException("a batch has more fields or buffers than its schema");
    }
    return new Batch((int) rows, columns);
  }

  private boolean isPossibleLength(long length) {
    return length >= 0 && length <= Math.min(valuesLeft, Integer.MAX_VALUE);
  }

  private List<Column> columns(List<ParsedField> fields) {
    List<Column> columns = new ArrayList<>(fields.size());
    for (ParsedField field : fields) {
      columns.add(column(field));
    }
    return columns;
  }

  private Column column(ParsedField field) {
    long length = next(nodes, field, "no place in the batch");
    long nulls = nodes.getLong();
    if (!isPossibleLength(length)) {
      throw field.fault(
          "%s values, which a batch of %s bytes cannot have"
              .formatted(length, message.body().limit()));
    }
    valuesLeft -= length;
    if (nulls < 0 || nulls > length) {
      throw field.fault("a null count of %s in %s values".formatted(nulls, length));
    }
    Shape shape = field.layout().shape();
    // Some readers then expect a validity bitmap, and take every later buffer for another.
    if (message.isVersion4() && !shape.hasValidity() && shape != Shape.NULL) {
      throw field.fault("a union or runs in metadata version 4, on whose layout readers disagree");
    }
    List<ByteBuffer> own = buffers(field, shape);
    if (!message.strict()) {
      field.layout().resetOffsetIfEmpty((int) length, own);
    }
    Column column = new Column(field, (int) length, (int) nulls, own, columns(field.children()));
    LayoutRules.check(column);
    return column;
  }

  private List<ByteBuffer> buffers(ParsedField field, Shape shape) {
    long extra = shape.hasViews() ? next(viewBufferCounts, field, "no count of its buffers") : 0;
    if (extra < 0 || extra > Integer.MAX_VALUE) {
      throw field.fault(extra + " data buffers");
    }
    List<ByteBuffer> own = new ArrayList<>();
    while (own.size() < shape.buffers() + extra) {
      own.add(buffer(field));
    }
    return own;
  }

  private ByteBuffer buffer(ParsedField field) {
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
    // Otherwise a small message could be read, or copied, any number of times.
    bytesLeft -= length;
    if (bytesLeft < 0) {
      throw field.fault("a buffer that overlaps others");
    }
    ByteBuffer bytes = Column.slice(message.body(), (int) offset, (int) length);
    return length == 0 ? bytes : decompress.apply(bytes);
  }

  private static long next(ByteBuffer vector, ParsedField field, String ifNone) {
    if (!vector.hasRemaining()) {
      throw field.fault(ifNone);
    }
    return vector.getLong();
  }
}
