package io.udfdispatch.validation;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;

/**
 * One encapsulated IPC message, as Arrow's {@code Message.fbs} defines it.
 *
 * @param old whether it has version 4 of the metadata
 */
record Message(Kind kind, Table header, ByteBuffer body, boolean old) {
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

  enum Kind {
    SCHEMA,
    DICTIONARY,
    BATCH
  }

  /** Reads the buffer's remaining bytes, and leaves it unmoved. */
  static Message read(ByteBuffer buffer) {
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
    Table metadata = Table.root(Column.slice(bytes, start, length));
    long version = metadata.number(VERSION, Short.BYTES, 0);
    if (version != V4 && version != V5) {
      throw new InvalidArrowException(
          "a message has metadata version %s, and only 4 and 5 can be checked"
              .formatted(version + 1));
    }
    metadata.checkCustomMetadata(CUSTOM_METADATA);
    if (version == V4) {
      metadata.forEachTable(CUSTOM_METADATA, Message::refuseOldCompression);
    }
    int bodyStart = start + length;
    long claimed = metadata.number(BODY_LENGTH, Long.BYTES, 0);
    if (claimed != size - bodyStart) {
      throw new InvalidArrowException(
          "a message claims a body of %s bytes, but %s follow"
              .formatted(claimed, size - bodyStart));
    }
    if (claimed > 0 && bodyStart % ALIGNMENT != 0) {
      throw new InvalidArrowException("a message's body is not aligned to 8 bytes");
    }
    return new Message(
        kind(metadata.number(HEADER_TYPE, Byte.BYTES, 0)),
        metadata
            .table(HEADER)
            .orElseThrow(() -> new InvalidArrowException("a message has no header")),
        Column.slice(bytes, bodyStart, size - bodyStart),
        version == V4);
  }

  /** Arrow C++ would decompress such a body, and so read other bytes than those checked. */
  private static void refuseOldCompression(Table entry) {
    if (entry.string(0).filter(OLD_COMPRESSION::equals).isPresent()) {
      throw new InvalidArrowException(
          "a message is compressed as in Arrow 0.17, which cannot be checked");
    }
  }

  private static Kind kind(long number) {
    return switch ((int) number) {
      case 1 -> Kind.SCHEMA;
      case 2 -> Kind.DICTIONARY;
      case 3 -> Kind.BATCH;
      default ->
          throw new InvalidArrowException("a message is no schema, dictionary or record batch");
    };
  }
}
