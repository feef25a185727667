package io.udfdispatch.validation;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.udfdispatch.validation.Layout.Shape;
import io.udfdispatch.validation.ParsedField.Encoding;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/** Reads and checks the tables {@code Schema} and {@code Field} of Arrow's {@code Schema.fbs}. */
public final class SchemaReader {
  private static final int DEEPEST = 64;
  private static final int MOST_FIELDS_IF_STRICT = 100_000;
  private static final int LONGEST_PATH = 120;
  private static final Pattern UNPRINTABLE = Pattern.compile("\\p{C}");

  private static final int FOOTER_SCHEMA = 1;

  private static final int ENDIANNESS = 0;
  private static final int FIELDS = 1;
  private static final int SCHEMA_METADATA = 2;
  private static final int FEATURES = 3;

  private static final int NAME = 0;
  private static final int NULLABLE = 1;
  private static final int TYPE_NUMBER = 2;
  private static final int TYPE = 3;
  private static final int DICTIONARY = 4;
  private static final int CHILDREN = 5;
  private static final int FIELD_METADATA = 6;

  private int fields;

  private SchemaReader() {}

  /** Reads the buffer's remaining bytes as the footer of an Arrow file, and returns its schema. */
  public static List<ParsedField> readFooter(ByteBuffer footer) {
    return read(
        Table.root(Column.slice(footer, footer.position(), footer.remaining()), false)
            .table(FOOTER_SCHEMA)
            .orElseThrow(() -> new InvalidArrowException("a file's footer has no schema")));
  }

  public static List<ParsedField> read(Message message) {
    if (message.kind() != Message.Kind.SCHEMA) {
      throw new InvalidArrowException(
          "a schema is due, but the message is a "
              + message.kind().name().toLowerCase(Locale.ROOT));
    }
    if (message.body().hasRemaining()) {
      throw new InvalidArrowException("a schema has a body");
    }
    return read(message.header());
  }

  private static List<ParsedField> read(Table schema) {
    if (schema.number(ENDIANNESS, Short.BYTES, 0) != 0) {
      throw new InvalidArrowException("the data is big-endian, which is not supported");
    }
    schema.checkCustomMetadata(SCHEMA_METADATA);
    var unusedFeatures = schema.vector(FEATURES, Long.BYTES);
    return new SchemaReader().fields(schema, FIELDS, "", 1);
  }

  private List<ParsedField> fields(Table parent, int slot, String prefix, int depth) {
    List<ParsedField> found = new ArrayList<>();
    parent.forEachTable(slot, field -> found.add(field(field, prefix, depth)));
    return List.copyOf(found);
  }

  private ParsedField field(Table field, String prefix, int depth) {
    String path = shortened(prefix + field.string(NAME).map(SchemaReader::printable).orElse(""));
    if (depth > DEEPEST) {
      throw ParsedField.fault(path, "more than " + DEEPEST + " levels of nesting");
    }
    if (++fields > MOST_FIELDS_IF_STRICT && field.strict()) {
      throw new InvalidArrowException(
          "the schema has more than " + MOST_FIELDS_IF_STRICT + " fields");
    }
    field.checkCustomMetadata(FIELD_METADATA);
    List<ParsedField> children = fields(field, CHILDREN, path + ".", depth + 1);
    Table type = field.table(TYPE).orElseThrow(() -> ParsedField.fault(path, "no type"));
    Layout layout =
        new TypeReader(path, type, children).read(field.number(TYPE_NUMBER, Byte.BYTES, 0));
    ParsedField values = new ParsedField(path, field.flag(NULLABLE), layout, children, null);
    return field.table(DICTIONARY).map(encoding -> encoded(values, encoding)).orElse(values);
  }

  /** The table has the id, the type of the indexes, whether it is ordered, and its kind. */
  private static ParsedField encoded(ParsedField values, Table encoding) {
    String path = values.path();
    long id = encoding.number(0, Long.BYTES, 0);
    var unusedOrdered = encoding.flag(2);
    if (encoding.number(3, Short.BYTES, 0) != 0) {
      throw ParsedField.fault(path, "an unknown kind of dictionary");
    }
    Optional<TypeReader> index =
        encoding.table(1).map(type -> new TypeReader(path, type, List.of()));
    Layout layout = Shape.FIXED.of(index.map(TypeReader::integerWidth).orElse(Integer.BYTES));
    boolean signed = index.map(TypeReader::isSigned).orElse(true);
    return new ParsedField(
        path, values.nullable(), layout, List.of(), new Encoding(id, signed, values));
  }

  /** A name goes into errors, and so into logs and terminals. */
  private static String printable(ByteBuffer name) {
    name.limit(Math.min(name.limit(), LONGEST_PATH));
    return UNPRINTABLE.matcher(UTF_8.decode(name)).replaceAll("?");
  }

  private static String shortened(String path) {
    int excess = path.length() - LONGEST_PATH;
    return excess > 0 ? "..." + path.substring(excess) : path;
  }
}
