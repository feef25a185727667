package io.udfdispatch.arrow;

import org.apache.arrow.flatbuf.Decimal;
import org.apache.arrow.flatbuf.Endianness;
import org.apache.arrow.flatbuf.KeyValue;
import org.apache.arrow.flatbuf.MessageHeader;
import org.apache.arrow.flatbuf.Type;
import org.apache.arrow.flatbuf.Union;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Reads a Schema message. FlatBuffers may point at the same bytes many times, or in a circle, so
 * the size of the result is bounded before Arrow Java builds it.
 */
final class SchemaReader {
  private static final int MAX_DEPTH = 64;
  private static final int MAX_SHARING = 16;
  private static final int BYTES_PER_ENTRY = 16;

  private long budget;

  private SchemaReader(long budget) {
    this.budget = budget;
  }

  static Schema read(ReceivedMessage message) {
    var header = message.header(MessageHeader.Schema, new org.apache.arrow.flatbuf.Schema());
    if (header.endianness() != Endianness.Little) {
      throw new ArrowDataException("The data is big-endian, which Arrow Java does not support");
    }
    SchemaReader reader = new SchemaReader((long) header.getByteBuffer().limit() * MAX_SHARING);
    for (int i = 0; i < header.fieldsLength(); i++) {
      reader.measure(header.fields(i), 1);
    }
    for (int i = 0; i < header.customMetadataLength(); i++) {
      reader.measure(header.customMetadata(i));
    }
    Schema schema;
    try {
      schema = Schema.convertSchema(header);
    } catch (RuntimeException e) {
      throw new ArrowDataException("Malformed Arrow message: its schema is corrupt", e);
    }
    Schemas.requireSupported(schema);
    return schema;
  }

  private void measure(org.apache.arrow.flatbuf.Field field, int depth) {
    if (depth > MAX_DEPTH) {
      throw new ArrowDataException("A schema is nested deeper than the limit of " + MAX_DEPTH);
    }
    spend(field.name());
    if (field.typeType() <= Type.NONE || field.typeType() >= Type.names.length) {
      throw new ArrowDataException(
          "Field \"%s\" has Arrow type number %s, which Arrow Java does not support"
              .formatted(field.name(), field.typeType()));
    }
    if (field.typeType() == Type.Decimal
        && field.type(new Decimal()) instanceof Decimal decimal
        && decimal.bitWidth() != 128
        && decimal.bitWidth() != 256) {
      throw new ArrowDataException(
          "Field \"%s\" has type decimal%s, which Arrow Java does not support. Use decimal128."
              .formatted(field.name(), decimal.bitWidth()));
    }
    if (field.typeType() == Type.Union && field.type(new Union()) instanceof Union union) {
      spend(Integer.toUnsignedLong(union.typeIdsLength()));
    }
    for (int i = 0; i < field.customMetadataLength(); i++) {
      measure(field.customMetadata(i));
    }
    for (int i = 0; i < field.childrenLength(); i++) {
      measure(field.children(i), depth + 1);
    }
  }

  private void measure(KeyValue entry) {
    spend(entry.key());
    spend(entry.value());
  }

  private void spend(@Nullable String text) {
    spend(BYTES_PER_ENTRY + (text == null ? 0L : text.length()));
  }

  private void spend(long bytes) {
    budget -= bytes;
    if (budget < 0) {
      throw ArrowDataException.malformed("its schema is far larger than the message");
    }
  }
}
