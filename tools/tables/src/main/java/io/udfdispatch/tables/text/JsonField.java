package io.udfdispatch.tables.text;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.jspecify.annotations.Nullable;

/**
 * The values at one path in JSON rows, such as {@code stops[].city}. The root stands for the rows.
 */
final class JsonField {
  private enum Kind {
    NULL,
    BOOLEAN,
    NUMBER,
    STRING,
    ARRAY,
    OBJECT,
    MIXED
  }

  final Map<String, JsonField> members = new LinkedHashMap<>();
  private final String path;
  private final AtomicInteger fieldsInFile;

  /** The flags, which apply only at the top level. */
  private final TextOptions options;

  private @Nullable JsonField items;
  private Kind kind = Kind.NULL;
  private Column column;
  private @Nullable Place mixedAt;
  private @Nullable FieldVector vector;
  private long objects;
  private long lastObject;

  JsonField(String path, TextOptions options, AtomicInteger fieldsInFile) {
    this.path = path;
    this.options = options;
    this.fieldsInFile = fieldsInFile;
    column = new Column(path, 0, options);
  }

  /** Takes the value that starts at the current token. Returns its rough size. */
  long add(JsonRows json, int index) throws IOException {
    JsonToken token = json.parser.currentToken();
    if (token == JsonToken.VALUE_NULL
        || (!options.nulls.isEmpty()
            && token.isScalarValue()
            && options.nulls.contains(json.parser.getText().strip()))) {
      return Long.BYTES;
    }
    ColumnType forced = this == json.root ? null : options.typeOf(path);
    become(forced == null ? kindOf(token) : Kind.STRING, json.place);
    if (kind == Kind.OBJECT) {
      return addMembers(json, index);
    } else if (kind == Kind.ARRAY) {
      return addItems(json, index);
    }
    char[] text = json.text(kind == Kind.MIXED, forced != null && forced.isIn(ColumnType.NUMBERS));
    column.add(text, 0, text.length, true, json.place, index);
    return Long.BYTES + (long) text.length;
  }

  private static Kind kindOf(JsonToken token) {
    return switch (token) {
      case START_OBJECT -> Kind.OBJECT;
      case START_ARRAY -> Kind.ARRAY;
      case VALUE_STRING -> Kind.STRING;
      default -> token.isBoolean() ? Kind.BOOLEAN : Kind.NUMBER;
    };
  }

  private void become(Kind seen, Place place) {
    if (kind != seen && kind != Kind.MIXED) {
      mixedAt = kind == Kind.NULL ? null : place.copy();
      kind = kind == Kind.NULL ? seen : Kind.MIXED;
      int types =
          kind == Kind.NUMBER
              ? ColumnType.NUMBERS
              : kind == Kind.BOOLEAN ? ColumnType.BOOLEAN.bit : 0;
      if (kind != Kind.STRING) {
        vector = null;
        column = new Column(path, types, TextOptions.ofJsonValues());
      }
    }
  }

  private long addMembers(JsonRows json, int index) throws IOException {
    long bytes = members.size();
    objects++;
    for (String key; (key = json.parser.nextFieldName()) != null; ) {
      JsonField member = members.get(key);
      if (member == null) {
        member = child(this == json.root ? key : path + "." + key, json);
        members.put(json.checked(key), member);
      } else if (member.lastObject == objects) {
        throw json.place.badLine(
            "has the key %s twice in one object. Rename one.", Notes.quote(key));
      }
      member.lastObject = objects;
      json.parser.nextToken();
      bytes = json.limited(bytes + member.add(json, index));
    }
    if (vector instanceof StructVector struct) {
      struct.setIndexDefined(index);
    } else if (members.isEmpty()) {
      column.add(new char[] {'{', '}'}, 0, 2, true, json.place, index);
    }
    return bytes;
  }

  private long addItems(JsonRows json, int index) throws IOException {
    items = items == null ? child(path + "[]", json) : items;
    int first = vector instanceof ListVector lists ? lists.startNewValue(index) : 0;
    int count = 0;
    long bytes = Long.BYTES;
    while (json.parser.nextToken() != JsonToken.END_ARRAY) {
      bytes = json.limited(bytes + items.add(json, first + count++));
    }
    if (vector instanceof ListVector lists) {
      lists.endValue(index, count);
    }
    return bytes;
  }

  private JsonField child(String childPath, JsonRows json) {
    if (fieldsInFile.incrementAndGet() > TextTable.MAX_COLUMNS) {
      throw json.place.refusal(
          "it has more than 10,000 different keys. If an object's keys are data, keep it whole with --type COLUMN=text. %s",
          JsonRows.FROM_PANDAS);
    }
    return new JsonField(
        childPath, this == json.root ? options : TextOptions.ofJsonValues(), fieldsInFile);
  }

  /** Few formats take a struct without fields, so that is text. */
  private Map<String, JsonField> children() {
    return kind == Kind.ARRAY
        ? Map.of("item", requireNonNull(items))
        : kind == Kind.OBJECT ? members : Map.of();
  }

  Stream<JsonField> leaves() {
    return children().isEmpty()
        ? Stream.of(this)
        : children().values().stream().flatMap(JsonField::leaves);
  }

  Column column() {
    return column;
  }

  boolean isNested() {
    return kind == Kind.ARRAY || kind == Kind.OBJECT;
  }

  List<Field> childFields() {
    return children().entrySet().stream()
        .map(each -> each.getValue().field(each.getKey()))
        .toList();
  }

  private Field field(String name) {
    ArrowType nested = kind == Kind.ARRAY ? ArrowType.List.INSTANCE : ArrowType.Struct.INSTANCE;
    return new Field(
        name,
        FieldType.nullable(children().isEmpty() ? column.type().inArrow() : nested),
        childFields());
  }

  /** See {@link TextTable#bind}. */
  void bindChildren(@Nullable List<FieldVector> vectors) {
    int index = 0;
    for (JsonField child : children().values()) {
      child.vector = vectors == null ? null : vectors.get(index++);
      child.column.bind(vectors != null);
      child.bindChildren(child.vector == null ? null : child.vector.getChildrenFromFields());
    }
  }

  void fillChildren(int rows) {
    for (JsonField child : children().values()) {
      FieldVector target = requireNonNull(child.vector);
      if (child.children().isEmpty()) {
        child.column.moveTo(target, rows);
      } else {
        target.setValueCount(rows);
        child.fillChildren(target.getChildrenFromFields().get(0).getValueCount());
      }
    }
  }

  void settle(Notes notes) {
    if (mixedAt != null) {
      notes.add(
          path,
          "holds JSON text, in which strings keep their quotes, because %s has another kind of value than those before. See --null and --type.",
          mixedAt);
    }
    column.settle(notes);
  }
}
