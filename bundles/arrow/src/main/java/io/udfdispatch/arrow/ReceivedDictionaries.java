package io.udfdispatch.arrow;

import static java.util.Objects.requireNonNull;

import io.udfdispatch.validation.Column;
import io.udfdispatch.validation.Message;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.Dictionary;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.dictionary.DictionaryProvider.MapDictionaryProvider;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** The current dictionaries of one stream. Each is empty until its first message. */
final class ReceivedDictionaries implements AutoCloseable {
  private final BufferAllocator allocator;
  private final Map<Long, Field> fields = new HashMap<>();
  private final MapDictionaryProvider dictionaries = new MapDictionaryProvider();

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
        replace(field, Vectors.empty(valuesOf(field), allocator));
      } else if (!earlier.getType().equals(field.getType())
          || !earlier.getChildren().equals(field.getChildren())) {
        // The parser has compared only their layouts, and one vector has to serve both.
        throw new ArrowDataException(
            ArrowDataException.MALFORMED
                + "fields \"%s\" and \"%s\" share a dictionary, but not a type"
                    .formatted(earlier.getName(), field.getName()));
      }
    }
  }

  void receive(Message message, Column received) {
    Field field = requireNonNull(fields.get(message.dictionaryId()));
    Column values = received;
    if (message.isDelta()) {
      FieldVector earlier = dictionaries.lookup(message.dictionaryId()).getVector();
      values = Gather.concatenate(Vectors.view(received.field(), earlier), received);
    }
    replace(
        field, Vectors.load(valuesOf(field), values.length(), List.of(values), allocator, null));
  }

  private void replace(Field field, VectorSchemaRoot values) {
    Dictionary old = dictionaries.lookup(field.getDictionary().getId());
    dictionaries.put(new Dictionary(values.getVector(0), field.getDictionary()));
    if (old != null) {
      old.getVector().close();
    }
  }

  private static Schema valuesOf(Field encoded) {
    return new Schema(
        List.of(Schemas.retype(encoded, encoded.getType(), null, encoded.getChildren())));
  }

  DictionaryProvider provider() {
    return dictionaries;
  }

  @Override
  public void close() {
    dictionaries.close();
  }
}
