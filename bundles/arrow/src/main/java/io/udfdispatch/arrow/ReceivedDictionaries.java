package io.udfdispatch.arrow;

import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.arrow.flatbuf.DictionaryBatch;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.dictionary.Dictionary;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** The current dictionaries of one stream. Each is empty until its first message. */
final class ReceivedDictionaries implements DictionaryProvider, AutoCloseable {
  private final BufferAllocator allocator;
  private final Map<Long, Field> fields = new HashMap<>();
  private final Map<Long, Dictionary> dictionaries = new HashMap<>();

  ReceivedDictionaries(BufferAllocator allocator) {
    this.allocator = allocator;
  }

  void declare(List<Field> declared) {
    for (Field field : declared) {
      declare(field.getChildren());
      if (field.getDictionary() == null) {
        continue;
      }
      Field earlier = fields.putIfAbsent(field.getDictionary().getId(), field);
      if (earlier == null) {
        replace(field, Vectors.empty(Schemas.values(field)));
      } else if (!earlier.getType().equals(field.getType())
          || !earlier.getChildren().equals(field.getChildren())) {
        throw ArrowDataException.malformed(
            "fields \"%s\" and \"%s\" share a dictionary, but not a type"
                .formatted(earlier.getName(), field.getName()));
      }
    }
  }

  void receive(DictionaryBatch header, ByteBuffer body) {
    Field field = fields.get(header.id());
    if (field == null || header.data() == null) {
      throw ArrowDataException.malformed(
          "dictionary " + header.id() + " has no data, or is not in the schema");
    }
    Field values = Schemas.values(field);
    Column column = BodyReader.read(List.of(values), header.data(), body).child(0);
    replace(
        field,
        header.isDelta()
            ? Gather.concatenate(values, Dictionaries.values(field, this), column)
            : column);
  }

  private void replace(Field field, Column values) {
    Schema schema = new Schema(List.of(Schemas.values(field)));
    FieldVector vector =
        Vectors.load(schema, values.length(), List.of(values), allocator).getVector(0);
    Dictionary old =
        dictionaries.put(
            field.getDictionary().getId(), new Dictionary(vector, field.getDictionary()));
    if (old != null) {
      old.getVector().close();
    }
  }

  /** Insists that every index, also within a dictionary, refers to an entry that exists. */
  void checkIndices(List<Field> parents, List<Column> columns) {
    for (int i = 0; !fields.isEmpty() && i < parents.size(); i++) {
      Field field = parents.get(i);
      Column column = columns.get(i);
      if (field.getDictionary() != null) {
        Column values = Dictionaries.values(field, this);
        ArrowType.Int type = field.getDictionary().getIndexType();
        for (int row = 0; row < column.length(); row++) {
          if (column.isValid(row)) {
            column.index(field.getName(), type, row, values.length());
          }
        }
        column = values;
      }
      checkIndices(field.getChildren(), column.children());
    }
  }

  @Override
  public @Nullable Dictionary lookup(long id) {
    return dictionaries.get(id);
  }

  @Override
  public Set<Long> getDictionaryIds() {
    return Set.copyOf(dictionaries.keySet());
  }

  @Override
  public void close() {
    dictionaries.values().forEach(dictionary -> dictionary.getVector().close());
    dictionaries.clear();
  }
}
