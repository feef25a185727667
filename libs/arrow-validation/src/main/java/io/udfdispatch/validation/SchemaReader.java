package io.udfdispatch.validation;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.udfdispatch.validation.Field.Encoding;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** Checks the tables {@code Schema} and {@code Field} of Arrow's {@code Schema.fbs}. */
final class SchemaReader {
  private static final int DEEPEST = 64;
  private static final int MOST_FIELDS = 100_000;
  private static final int LONGEST_PATH = 120;
  private static final Pattern UNPRINTABLE = Pattern.compile("\\p{C}");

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

  static List<Field> read(Message message) {
    if (message.kind() != Message.Kind.SCHEMA || message.body().hasRemaining()) {
      throw new InvalidArrowException("a schema is due, but the message is something else");
    }
    Table schema = message.header();
    if (schema.number(ENDIANNESS, Short.BYTES, 0) != 0) {
      throw new InvalidArrowException("the data is big-endian, which cannot be checked");
    }
    schema.checkCustomMetadata(SCHEMA_METADATA);
    var unusedFeatures = schema.vector(FEATURES, Long.BYTES);
    return new SchemaReader().fields(schema, FIELDS, "", 1);
  }

  private List<Field> fields(Table parent, int slot, String prefix, int depth) {
    List<Field> found = new ArrayList<>();
    parent.forEachTable(slot, field -> found.add(field(field, prefix, depth)));
    return List.copyOf(found);
  }

  private Field field(Table field, String prefix, int depth) {
    String path = shortened(prefix + field.string(NAME).map(SchemaReader::shown).orElse(""));
    if (depth > DEEPEST) {
      throw Field.fault(path, "more than " + DEEPEST + " levels of nesting");
    }
    if (++fields > MOST_FIELDS) {
      throw new InvalidArrowException("the schema has more than " + MOST_FIELDS + " fields");
    }
    field.checkCustomMetadata(FIELD_METADATA);
    List<Field> children = fields(field, CHILDREN, path + ".", depth + 1);
    Table type = field.table(TYPE).orElseThrow(() -> Field.fault(path, "no type"));
    return new Field(
        path,
        field.flag(NULLABLE),
        new TypeReader(path, type, children).read(field.number(TYPE_NUMBER, Byte.BYTES, 0)),
        field.table(DICTIONARY).map(encoding -> encoding(path, encoding)).orElse(null),
        children);
  }

  /** The table has the id, the type of the indexes, whether it is ordered, and its kind. */
  private static Encoding encoding(String path, Table encoding) {
    long id = encoding.number(0, Long.BYTES, 0);
    var unusedOrdered = encoding.flag(2);
    if (encoding.number(3, Short.BYTES, 0) != 0) {
      throw Field.fault(path, "an unknown kind of dictionary");
    }
    return encoding
        .table(1)
        .map(type -> new TypeReader(path, type, List.of()))
        .map(index -> new Encoding(id, index.integerWidth(), index.isSigned()))
        .orElseGet(() -> new Encoding(id, Integer.BYTES, true));
  }

  /** A name goes into errors, and so into logs and terminals. */
  private static String shown(ByteBuffer name) {
    name.limit(Math.min(name.limit(), LONGEST_PATH));
    return UNPRINTABLE.matcher(UTF_8.decode(name)).replaceAll("?");
  }

  private static String shortened(String path) {
    int excess = path.length() - LONGEST_PATH;
    return excess > 0 ? "..." + path.substring(excess) : path;
  }
}
