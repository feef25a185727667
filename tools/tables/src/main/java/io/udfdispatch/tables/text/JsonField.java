package io.udfdispatch.tables.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeType;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/**
 * The values at one path in the objects of a JSON Lines file, such as {@code stops[].city}. It
 * observes them all to find their type, and then converts them. The root stands for whole lines.
 */
final class JsonField {
  private static final Pattern FRACTION = Pattern.compile("(-?\\d+)\\.(\\d+)");

  private final String path;
  private final AtomicInteger fieldsInFile;
  private final Column numbers;

  /** Null below the top level, where a string is always text and no flag applies. */
  private final @Nullable Column strings;

  private final Map<String, JsonField> members = new LinkedHashMap<>();
  private @Nullable JsonField items;
  private JsonNodeType kind = JsonNodeType.NULL;

  /** The first line with another kind of value than the lines before it, or 0. */
  private long mixedLine;

  private JsonField(String path, @Nullable Column strings, AtomicInteger fieldsInFile) {
    if (fieldsInFile.getAndIncrement() > RowScanner.MAX_COLUMNS) {
      throw new TextException(
          "it has more than 10,000 different keys. If an object's keys are data, keep it whole with --type COLUMN=text.");
    }
    this.path = path;
    this.strings = strings;
    this.fieldsInFile = fieldsInFile;
    numbers = Column.ofNumbers(path);
  }

  /** Finds the columns and their types from all lines of a file. */
  static TextTable scan(TextFile text, TextOptions options, Notes notes) throws IOException {
    JsonField root = new JsonField("", null, new AtomicInteger());
    Function<String, JsonField> newColumn =
        key -> new JsonField(key, Column.ofStrings(key, options), root.fieldsInFile);
    long rowCount = 0;
    JsonLines firstPass = new JsonLines(text);
    for (JsonNode row = firstPass.next(); row != null; row = firstPass.next()) {
      root.observeMembers(row, firstPass.line(), newColumn);
      rowCount++;
    }
    if (root.members.isEmpty()) {
      throw new TextException("it has no keys, so its columns are unknown.");
    }
    options.checkTypesAreAmong(root.members.keySet());
    List<Column> columns = new ArrayList<>();
    root.members.values().forEach(member -> member.collect(columns, notes));
    new Conventions(columns, ',', notes).chooseReadings();
    JsonLines secondPass = new JsonLines(text);
    return new TextTable(
        new Schema(root.memberFields()),
        rowCount,
        (vectors, index) -> {
          JsonNode row = secondPass.next();
          return row == null ? TextTable.END : root.writeMembers(row, vectors, index);
        });
  }

  private void observeMembers(JsonNode object, long line, Function<String, JsonField> newMember) {
    object.forEachEntry(
        (key, value) -> members.computeIfAbsent(key, newMember).observe(value, line));
  }

  private void observe(JsonNode value, long line) {
    if (isNull(value) || mixedLine > 0) {
      return;
    }
    if (kind != JsonNodeType.NULL && kind != kindOf(value)) {
      mixedLine = line;
      return;
    }
    kind = kindOf(value);
    switch (kind) {
      case ARRAY -> value.forEach(item -> items().observe(item, line));
      case OBJECT ->
          observeMembers(value, line, key -> new JsonField(path + "." + key, null, fieldsInFile));
      default -> {
        Column column = column();
        if (column != null) {
          column.observe(textOf(value), line);
        }
      }
    }
  }

  /** The column that types and converts the values, if they are all numbers or all strings. */
  private @Nullable Column column() {
    return switch (kind) {
      case POJO -> mixedLine == 0 ? numbers : null;
      case STRING, NULL -> mixedLine == 0 ? strings : null;
      default -> null;
    };
  }

  /** Adds the columns, here and within, that need a reading before {@link #field} is called. */
  private void collect(List<Column> columns, Notes notes) {
    Column column = column();
    if (mixedLine > 0) {
      notes.add(
          "mixed",
          path,
          "holds JSON text, because line %d has another kind of value than those before. See --null and --type."
              .formatted(mixedLine));
    } else if (column != null) {
      columns.add(column);
    } else if (items != null) {
      items.collect(columns, notes);
    } else {
      members.values().forEach(member -> member.collect(columns, notes));
    }
  }

  private Field field(String name) {
    Column column = column();
    // Few formats take a struct without fields.
    if (mixedLine > 0 || (kind == JsonNodeType.OBJECT && members.isEmpty())) {
      return ColumnType.TEXT.field(name);
    }
    return switch (kind) {
      case BOOLEAN -> ColumnType.BOOLEAN.field(name);
      case ARRAY ->
          new Field(
              name, FieldType.nullable(ArrowType.List.INSTANCE), List.of(items().field("item")));
      case OBJECT -> new Field(name, FieldType.nullable(ArrowType.Struct.INSTANCE), memberFields());
      default -> (column == null ? ColumnType.TEXT : column.type()).field(name);
    };
  }

  private List<Field> memberFields() {
    return members.entrySet().stream().map(each -> each.getValue().field(each.getKey())).toList();
  }

  /** Writes an object's members, and returns roughly the bytes that they take. */
  private long writeMembers(JsonNode object, List<FieldVector> vectors, int index) {
    long bytes = 0;
    int column = 0;
    int known = 0;
    for (Map.Entry<String, JsonField> member : members.entrySet()) {
      JsonNode value = object.path(member.getKey());
      known += value.isMissingNode() ? 0 : 1;
      bytes += member.getValue().write(value, vectors.get(column++), index);
    }
    if (known < object.size()) {
      throw TextException.changed();
    }
    return bytes;
  }

  private long write(JsonNode value, FieldVector vector, int index) {
    if (isNull(value)) {
      return Long.BYTES * (1L + members.size());
    }
    if (mixedLine == 0 && kind != kindOf(value)) {
      throw TextException.changed();
    }
    if (vector instanceof StructVector struct) {
      struct.setIndexDefined(index);
      return writeMembers(value, struct.getChildrenFromFields(), index);
    }
    if (vector instanceof ListVector lists) {
      long bytes = Long.BYTES;
      int next = lists.startNewValue(index);
      for (JsonNode item : value) {
        bytes += items().write(item, lists.getDataVector(), next++);
      }
      lists.endValue(index, value.size());
      return bytes;
    }
    String text = mixedLine > 0 ? value.toString() : textOf(value);
    Column column = column();
    if (column != null) {
      column.write(text, vector, index);
    } else if (vector instanceof BitVector booleans) {
      booleans.setSafe(index, value.booleanValue() ? 1 : 0);
    } else {
      ((VarCharVector) vector).setSafe(index, text.getBytes(UTF_8));
    }
    return (long) Long.BYTES + text.length();
  }

  private boolean isNull(JsonNode value) {
    return value.isNull()
        || value.isMissingNode()
        || (strings != null
            && (value.isTextual() || value.isPojo())
            && strings.isNull(value.asText()));
  }

  /** In a column whose type the user has given, every value is parsed like a string. */
  private JsonNodeType kindOf(JsonNode value) {
    return strings != null && strings.isForced() ? JsonNodeType.STRING : value.getNodeType();
  }

  private JsonField items() {
    if (items == null) {
      items = new JsonField(path + "[]", null, fieldsInFile);
    }
    return items;
  }

  private String textOf(JsonNode value) {
    String text = value.isContainerNode() ? value.toString() : value.asText();
    if (value.isPojo() && strings != null && strings.isForcedToNumbers()) {
      // Strings in the column may use the point for thousands, so 1.234 is given as 1234e-3.
      Matcher fraction = FRACTION.matcher(text);
      if (fraction.matches()) {
        return fraction.group(1) + fraction.group(2) + "e-" + fraction.group(2).length();
      }
    }
    return text;
  }
}
