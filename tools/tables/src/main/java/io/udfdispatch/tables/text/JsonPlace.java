package io.udfdispatch.tables.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.udfdispatch.tables.text.JsonLines.Numeral;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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
import org.jspecify.annotations.Nullable;

/**
 * One place in the objects of a file, such as the key x of the key at, and all values found there.
 */
final class JsonPlace {
  private enum Form {
    NOTHING,
    BOOLEAN,
    NUMBER,
    STRING,
    ARRAY,
    OBJECT,
    MIXED
  }

  private static final Pattern FRACTION = Pattern.compile("(-?\\d+)\\.(\\d+)");

  private final String path;
  private final Runnable countPlace;
  private final Column numbers;

  /** Only at the top level may a string be something else. */
  private final @Nullable Column strings;

  private final Map<String, JsonPlace> members = new LinkedHashMap<>();
  private @Nullable JsonPlace items;
  private Form form = Form.NOTHING;
  private long mixedLine;

  /** Calls {@code countPlace} for this place and each within it, so that it can set a limit. */
  JsonPlace(String path, @Nullable Column strings, Runnable countPlace) {
    countPlace.run();
    this.path = path;
    this.strings = strings;
    this.countPlace = countPlace;
    numbers = Column.ofNumbers(path);
  }

  void observe(@Nullable Object value, long line) {
    if (isNull(value) || form == Form.MIXED) {
      return;
    }
    if (strings != null && strings.isForced()) {
      form = Form.STRING;
      strings.observe(asField(value), line);
      return;
    }
    Form found = formOf(value);
    if (form != Form.NOTHING && form != found) {
      form = Form.MIXED;
      mixedLine = line;
      return;
    }
    form = found;
    if (value instanceof Numeral number) {
      numbers.observe(number.text(), line);
    } else if (value instanceof String text && strings != null) {
      strings.observe(text, line);
    } else if (value instanceof List<?> list) {
      list.forEach(item -> items().observe(item, line));
    } else if (value instanceof Map<?, ?> object) {
      object.forEach(
          (key, member) ->
              members
                  .computeIfAbsent(
                      String.valueOf(key),
                      name -> new JsonPlace(path + "." + name, null, countPlace))
                  .observe(member, line));
    }
  }

  /** Adds the columns, here and within, that need a reading before {@link #field} is called. */
  void collect(List<Column> columns, Notes notes) {
    switch (form) {
      case NUMBER -> columns.add(numbers);
      case STRING, NOTHING -> Optional.ofNullable(strings).ifPresent(columns::add);
      case ARRAY -> items().collect(columns, notes);
      case OBJECT -> members.values().forEach(member -> member.collect(columns, notes));
      case MIXED ->
          notes.add(
              "mixed",
              path,
              "holds JSON text, because line %d has another kind of value than those before. See --null and --type."
                  .formatted(mixedLine));
      case BOOLEAN -> {}
    }
  }

  Field field(String name) {
    return switch (form) {
      case BOOLEAN -> ColumnType.BOOLEAN.field(name);
      case NUMBER -> numbers.type().field(name);
      case STRING, NOTHING -> (strings == null ? ColumnType.TEXT : strings.type()).field(name);
      case MIXED -> ColumnType.TEXT.field(name);
      case ARRAY ->
          new Field(
              name, FieldType.nullable(ArrowType.List.INSTANCE), List.of(items().field("item")));
      // Few formats take a struct without fields.
      case OBJECT ->
          members.isEmpty()
              ? ColumnType.TEXT.field(name)
              : new Field(name, FieldType.nullable(ArrowType.Struct.INSTANCE), fields(members));
    };
  }

  static List<Field> fields(Map<String, JsonPlace> places) {
    return places.entrySet().stream().map(entry -> entry.getValue().field(entry.getKey())).toList();
  }

  /** Writes an object's members, and returns roughly the bytes that they take. */
  static long writeMembers(
      Map<String, JsonPlace> places, Map<?, ?> object, List<FieldVector> vectors, int index) {
    if (!places.keySet().containsAll(object.keySet())) {
      throw TextException.changed();
    }
    long bytes = 0;
    int column = 0;
    for (Map.Entry<String, JsonPlace> place : places.entrySet()) {
      bytes += place.getValue().write(object.get(place.getKey()), vectors.get(column++), index);
    }
    return bytes;
  }

  private long write(@Nullable Object value, FieldVector vector, int index) {
    if (value == null || isNull(value)) {
      return Long.BYTES * (1L + members.size());
    }
    if (form != Form.MIXED && form != formOf(value) && (strings == null || !strings.isForced())) {
      throw TextException.changed();
    }
    if (vector instanceof StructVector struct && value instanceof Map<?, ?> object) {
      struct.setIndexDefined(index);
      return writeMembers(members, object, struct.getChildrenFromFields(), index);
    }
    if (vector instanceof ListVector lists && value instanceof List<?> list) {
      long bytes = Long.BYTES;
      int next = lists.startNewValue(index);
      for (Object item : list) {
        bytes += items().write(item, lists.getDataVector(), next++);
      }
      lists.endValue(index, list.size());
      return bytes;
    }
    String text = form == Form.MIXED ? JsonLines.toText(value) : asField(value);
    if (form == Form.NUMBER) {
      numbers.write(text, vector, index);
    } else if (form == Form.BOOLEAN) {
      ((BitVector) vector).setSafe(index, value.equals(true) ? 1 : 0);
    } else if (form == Form.STRING && strings != null) {
      strings.write(text, vector, index);
    } else {
      ((VarCharVector) vector).setSafe(index, text.getBytes(UTF_8));
    }
    return (long) Long.BYTES + text.length();
  }

  private boolean isNull(@Nullable Object value) {
    boolean scalar = value instanceof String || value instanceof Numeral;
    return value == null || (strings != null && scalar && strings.isNull(spelled(value)));
  }

  private JsonPlace items() {
    if (items == null) {
      items = new JsonPlace(path + "[]", null, countPlace);
    }
    return items;
  }

  /** Among strings, a number goes without its point, which might be taken to mark thousands. */
  private String asField(@Nullable Object value) {
    String text = spelled(value);
    if (value instanceof Numeral && strings != null && strings.isForcedToNumbers()) {
      Matcher fraction = FRACTION.matcher(text);
      if (fraction.matches()) {
        return fraction.group(1) + fraction.group(2) + "e-" + fraction.group(2).length();
      }
    }
    return text;
  }

  private static String spelled(@Nullable Object value) {
    if (value instanceof Numeral number) {
      return number.text();
    }
    return value instanceof Map || value instanceof List
        ? JsonLines.toText(value)
        : String.valueOf(value);
  }

  private static Form formOf(@Nullable Object value) {
    if (value instanceof String) {
      return Form.STRING;
    }
    if (value instanceof Numeral) {
      return Form.NUMBER;
    }
    if (value instanceof Boolean) {
      return Form.BOOLEAN;
    }
    return value instanceof List ? Form.ARRAY : Form.OBJECT;
  }
}
