package io.udfdispatch.arrow;

import io.udfdispatch.validation.Column;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** Finds where data departs from a schema, and names the field, the expected and the actual. */
final class SchemaComparison {
  static final String NOT_AS_DECLARED = "The data does not have the declared schema";

  private SchemaComparison() {}

  static void requireSameTypes(String headline, Schema expected, Schema actual) {
    List<Field> wanted = expected.getFields();
    List<Field> found = actual.getFields();
    for (int i = 0; i < Math.max(wanted.size(), found.size()); i++) {
      boolean both = i < wanted.size() && i < found.size();
      if (!both || !sameName(wanted.get(i), found.get(i)) || !same(wanted.get(i), found.get(i))) {
        throw new ArrowDataException(
            "%s: column %s should be %s, but is %s"
                .formatted(headline, i + 1, column(wanted, i), column(found, i)));
      }
    }
  }

  /** For fields that are known to have the same types. */
  static void requireSameEncodings(String headline, List<Field> expected, List<Field> actual) {
    for (int i = 0; i < expected.size(); i++) {
      DictionaryEncoding wanted = expected.get(i).getDictionary();
      DictionaryEncoding found = actual.get(i).getDictionary();
      if (!Objects.equals(wanted, found)) {
        throw new ArrowDataException(
            "%s: field \"%s\" should have %s, but has %s"
                .formatted(headline, expected.get(i).getName(), encoding(wanted), encoding(found)));
      }
      requireSameEncodings(headline, expected.get(i).getChildren(), actual.get(i).getChildren());
    }
  }

  /** This looks at the values, because many writers mark every field as nullable. */
  static void requireNoForbiddenNulls(String headline, List<Field> fields, List<Column> columns) {
    for (int i = 0; i < fields.size(); i++) {
      checkNulls(headline, fields.get(i).getName(), fields.get(i), columns.get(i), 0);
    }
  }

  /** As many nulls as {@code allowed} may lie under a null parent, where they mean nothing. */
  private static void checkNulls(
      String headline, String path, Field field, Column column, long allowed) {
    if (!field.isNullable() && column.shape().hasValidity() && column.nullCount() > allowed) {
      throw new ArrowDataException(
          "%s: field \"%s\" should have no nulls, but has %s"
              .formatted(headline, path, column.nullCount() - allowed));
    }
    long hidden = Math.min(allowed + column.nullCount(), Integer.MAX_VALUE);
    long allowedBelow =
        switch (column.shape()) {
          case STRUCT -> hidden;
          case FIXED_LIST -> hidden * column.width();
          case SPARSE_UNION -> Integer.MAX_VALUE;
          default -> hidden == 0 ? 0 : Integer.MAX_VALUE;
        };
    for (int i = 0; i < column.children().size(); i++) {
      Field child = field.getChildren().get(i);
      checkNulls(headline, path + "." + child.getName(), child, column.child(i), allowedBelow);
    }
  }

  private static boolean same(Field expected, Field actual) {
    ArrowType type = storageType(expected);
    if (!type.equals(storageType(actual))) {
      return false;
    }
    if (type instanceof ArrowType.Map
        && expected.getChildren().size() == 1
        && actual.getChildren().size() == 1) {
      return sameChildren(expected.getChildren().get(0), actual.getChildren().get(0), false);
    }
    return sameChildren(expected, actual, type instanceof ArrowType.Struct);
  }

  private static ArrowType storageType(Field field) {
    return field.getType() instanceof ArrowType.ExtensionType extension
        ? extension.storageType()
        : field.getType();
  }

  private static boolean sameChildren(Field expected, Field actual, boolean named) {
    List<Field> wanted = expected.getChildren();
    List<Field> found = actual.getChildren();
    return wanted.size() == found.size()
        && IntStream.range(0, wanted.size())
            .allMatch(
                i ->
                    (!named || sameName(wanted.get(i), found.get(i)))
                        && same(wanted.get(i), found.get(i)));
  }

  private static boolean sameName(Field expected, Field actual) {
    return Objects.toString(expected.getName(), "").equals(Objects.toString(actual.getName(), ""));
  }

  private static String column(List<Field> fields, int index) {
    return index < fields.size() ? named(fields.get(index)) : "absent";
  }

  private static String named(Field field) {
    return "\"" + field.getName() + "\" " + describe(field);
  }

  private static String describe(Field field) {
    return field.getChildren().isEmpty()
        ? field.getType().toString()
        : field.getChildren().stream()
            .map(SchemaComparison::named)
            .collect(Collectors.joining(", ", field.getType() + "<", ">"));
  }

  private static String encoding(@Nullable DictionaryEncoding encoding) {
    return encoding == null ? "no dictionary" : encoding.toString();
  }
}
