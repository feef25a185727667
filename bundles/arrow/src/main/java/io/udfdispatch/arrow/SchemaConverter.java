package io.udfdispatch.arrow;

import io.udfdispatch.validation.Message;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.arrow.flatbuf.KeyValue;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** Builds Arrow Java's schema from a FlatBuffer that the parser has checked. */
final class SchemaConverter {
  private SchemaConverter() {}

  static Schema convert(Message message) {
    var header = new org.apache.arrow.flatbuf.Schema();
    org.apache.arrow.flatbuf.Message.getRootAsMessage(message.metadata()).header(header);
    return convert(header);
  }

  static Schema convert(org.apache.arrow.flatbuf.Schema header) {
    try {
      return new Schema(
          convert(header.fieldsLength(), header::fields),
          metadata(header.customMetadataLength(), header::customMetadata));
    } catch (RuntimeException e) {
      // An extension type reads its own metadata, and may throw anything.
      throw new ArrowDataException(ArrowDataException.MALFORMED + "its schema is corrupt", e);
    }
  }

  private static List<Field> convert(
      int count, IntFunction<org.apache.arrow.flatbuf.Field> fields) {
    return IntStream.range(0, count).mapToObj(i -> named(convert(fields.apply(i)))).toList();
  }

  /** The format lets a name be left out, but the children of Arrow Java's vectors need one. */
  private static Field named(Field field) {
    return new Field(
        Objects.toString(field.getName(), ""),
        field.getFieldType(),
        field.getChildren().stream().map(SchemaConverter::named).toList());
  }

  /** Arrow Java converts every field that neither is nor holds a narrow decimal. */
  private static Field convert(org.apache.arrow.flatbuf.Field field) {
    if (!holdsNarrowDecimal(field)) {
      return Field.convertField(field);
    }
    ArrowType type = NarrowDecimals.typeOf(field).orElseGet(() -> ArrowType.getTypeForField(field));
    Map<String, String> metadata = metadata(field.customMetadataLength(), field::customMetadata);
    return new Field(
        field.name(),
        new FieldType(field.nullable(), type, encoding(field.dictionary()), metadata),
        convert(field.childrenLength(), field::children));
  }

  private static boolean holdsNarrowDecimal(org.apache.arrow.flatbuf.Field field) {
    return NarrowDecimals.typeOf(field).isPresent()
        || IntStream.range(0, field.childrenLength())
            .anyMatch(child -> holdsNarrowDecimal(field.children(child)));
  }

  private static @Nullable DictionaryEncoding encoding(
      org.apache.arrow.flatbuf.@Nullable DictionaryEncoding encoding) {
    if (encoding == null) {
      return null;
    }
    var index = encoding.indexType();
    return new DictionaryEncoding(
        encoding.id(),
        encoding.isOrdered(),
        index == null ? null : new ArrowType.Int(index.bitWidth(), index.isSigned()));
  }

  private static Map<String, String> metadata(int count, IntFunction<KeyValue> entries) {
    Map<String, String> metadata = new LinkedHashMap<>();
    IntStream.range(0, count)
        .mapToObj(entries)
        .forEach(
            entry ->
                metadata.put(
                    Objects.toString(entry.key(), ""), Objects.toString(entry.value(), "")));
    return metadata;
  }
}
