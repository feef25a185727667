package io.udfdispatch.validation;

import static java.util.Objects.requireNonNull;

import io.udfdispatch.validation.Batch.Reach;
import io.udfdispatch.validation.Field.Encoding;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What must be remembered of a stream's dictionaries to check the indexes into them. */
final class Dictionaries {
  private static final int ID = 0;
  private static final int DATA = 1;
  private static final int IS_DELTA = 2;

  private static final class Dictionary {
    final Field values;

    /** Its values may themselves be indexes into other dictionaries. */
    final Map<Long, Reach> reaches = new HashMap<>();

    long length;

    Dictionary(Field values) {
      this.values = values;
    }
  }

  private final Map<Long, Dictionary> byId = new HashMap<>();
  private boolean changed;

  /** Each is empty until its first message. */
  Dictionaries(List<Field> schema) {
    schema.stream().flatMap(Field::flattened).forEach(this::declare);
  }

  private void declare(Field field) {
    Encoding encoding = field.encoding();
    if (encoding != null) {
      Field values = field.decoded();
      Field first = byId.computeIfAbsent(encoding.id(), id -> new Dictionary(values)).values;
      if (values.difference(first, true).isPresent()) {
        throw field.fault("the dictionary of \"" + first.path() + "\", but another type");
      }
    }
  }

  void receive(Message message) {
    Table header = message.header();
    long id = header.number(ID, Long.BYTES, 0);
    Dictionary dictionary = byId.get(id);
    if (dictionary == null) {
      throw new InvalidArrowException("dictionary " + id + " is not in the schema");
    }
    Field values = dictionary.values;
    Table data = header.table(DATA).orElseThrow(() -> values.fault("a dictionary without data"));
    Batch batch = Batch.check(List.of(values), data, message);
    requireWithin(batch.reaches());
    if (!header.flag(IS_DELTA)) {
      dictionary.length = 0;
      dictionary.reaches.clear();
    }
    dictionary.length += batch.rows();
    if (dictionary.length > Integer.MAX_VALUE) {
      throw values.fault("a dictionary that has grown to " + dictionary.length + " values");
    }
    batch
        .reaches()
        .forEach((inner, reach) -> dictionary.reaches.merge(inner, reach, Reach::further));
    changed = true;
  }

  void checkIndexes(Batch batch) {
    requireWithin(batch.reaches());
    if (changed) {
      // One that another refers to may have been replaced by a shorter one since.
      byId.values().forEach(dictionary -> requireWithin(dictionary.reaches));
      changed = false;
    }
  }

  private void requireWithin(Map<Long, Reach> reaches) {
    reaches.forEach(
        (id, reach) -> {
          long length = requireNonNull(byId.get(id)).length;
          if (reach.index() >= length) {
            throw reach
                .field()
                .fault("the index %s, into a dictionary of %s".formatted(reach.index(), length));
          }
        });
  }
}
