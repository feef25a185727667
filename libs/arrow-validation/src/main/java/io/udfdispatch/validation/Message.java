package io.udfdispatch.validation;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;

/** One encapsulated IPC message, as Arrow's {@code Message.fbs} defines it. */
public final class Message {
  static final int ALIGNMENT = 8;

  private static final int CONTINUATION = -1;
  private static final int V4 = 3;
  private static final int V5 = 4;

  private static final int VERSION = 0;
  private static final int HEADER_TYPE = 1;
  private static final int HEADER = 2;
  private static final int BODY_LENGTH = 3;
  private static final int CUSTOM_METADATA = 4;
  private static final ByteBuffer OLD_COMPRESSION = UTF_8.encode("ARROW:experimental_compression");

  // The fields of a DictionaryBatch.
  private static final int ID = 0;
  private static final int DATA = 1;
  private static final int IS_DELTA = 2;

  /** What the header is. */
  public enum Kind {
    SCHEMA,
    DICTIONARY,
    BATCH
  }

  private final ByteBuffer metadata;
  private final ByteBuffer body;
  private final boolean isVersion4;
  private final Kind kind;
  private final Table header;

  private Message(ByteBuffer metadata, ByteBuffer body, boolean strict) {
    this.metadata = metadata;
    this.body = body;
    Table root = Table.root(metadata, strict);
    long version = root.number(VERSION, Short.BYTES, 0);
    if (version != V4 && version != V5) {
      throw new InvalidArrowException(
          "a message's metadata version is V%s, and only V4 and V5 can be read"
              .formatted(version + 1));
    }
    isVersion4 = version == V4;
    if (strict) {
      root.checkCustomMetadata(CUSTOM_METADATA);
    }
    if (isVersion4) {
      root.forEachTable(CUSTOM_METADATA, Message::refuseOldCompression);
    }
    long claimed = root.number(BODY_LENGTH, Long.BYTES, 0);
    if (claimed != body.limit()) {
      throw new InvalidArrowException(
          "a message claims a body of %s bytes, but %s follow. A data message is exactly one IPC message"
              .formatted(claimed, body.limit()));
    }
    kind = toKind(root.number(HEADER_TYPE, Byte.BYTES, 0));
    header =
        root.table(HEADER).orElseThrow(() -> new InvalidArrowException("a message has no header"));
  }

  /** Reads the buffer's remaining bytes, and leaves it unmoved. */
  public static Message read(ByteBuffer buffer) {
    return read(buffer, false);
  }

  static Message read(ByteBuffer buffer, boolean strict) {
    ByteBuffer bytes = Column.slice(buffer, buffer.position(), buffer.remaining());
    int size = bytes.limit();
    if (size < ALIGNMENT) {
      throw new InvalidArrowException(size + " bytes are too few for an IPC message");
    }
    int start = bytes.getInt(0) == CONTINUATION ? 2 * Integer.BYTES : Integer.BYTES;
    int length = bytes.getInt(start - Integer.BYTES);
    if (length <= 0 || length > size - start) {
      throw new InvalidArrowException(
          "a message of %s bytes claims %s bytes of metadata".formatted(size, length));
    }
    int bodyStart = start + length;
    if (bodyStart < size && bodyStart % ALIGNMENT != 0) {
      throw new InvalidArrowException("a message's body is not aligned to 8 bytes");
    }
    return new Message(
        Column.slice(bytes, start, length),
        Column.slice(bytes, bodyStart, size - bodyStart),
        strict);
  }

  public Kind kind() {
    return kind;
  }

  /** The FlatBuffer, whose root is a {@code Message} table. */
  public ByteBuffer metadata() {
    return metadata.duplicate();
  }

  /** Only for a dictionary. */
  public long dictionaryId() {
    return header.number(ID, Long.BYTES, 0);
  }

  /** Only for a dictionary: whether its values are added to the earlier ones. */
  public boolean isDelta() {
    return header.flag(IS_DELTA);
  }

  Table header() {
    return header;
  }

  /** The table that describes the body of a batch or a dictionary. */
  Table recordBatch() {
    return kind == Kind.BATCH
        ? header
        : header
            .table(DATA)
            .orElseThrow(() -> new InvalidArrowException("a dictionary has no data"));
  }

  ByteBuffer body() {
    return body;
  }

  boolean isVersion4() {
    return isVersion4;
  }

  boolean strict() {
    return header.strict();
  }

  /** Only this key says that such a body is compressed, so it would pass for plain values. */
  private static void refuseOldCompression(Table entry) {
    if (entry.string(0).filter(OLD_COMPRESSION::equals).isPresent()) {
      throw new InvalidArrowException(
          "a message has the experimental compression of Arrow 0.17, which cannot be read. Write it again with Arrow 1.0 or later");
    }
  }

  private static Kind toKind(long number) {
    return switch ((int) number) {
      case 1 -> Kind.SCHEMA;
      case 2 -> Kind.DICTIONARY;
      case 3 -> Kind.BATCH;
      default ->
          throw new InvalidArrowException("a message is no schema, dictionary or record batch");
    };
  }
}
