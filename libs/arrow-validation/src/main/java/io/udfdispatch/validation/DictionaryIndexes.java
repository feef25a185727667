package io.udfdispatch.validation;

import io.udfdispatch.validation.ParsedField.Encoding;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Remembers the lengths of a stream's dictionaries, and checks the indexes into them. */
final class DictionaryIndexes {
  private static final class Dictionary {
    final ParsedField values;

    /** Its values may be indexes into other dictionaries. This is the highest for each id. */
    final Map<Long, Index> innerIndexes = new HashMap<>();

    long length;

    Dictionary(ParsedField values) {
      this.values = values;
    }
  }

  /** An index, and the field that has it. */
  private record Index(long value, ParsedField field) {
    Index max(Index other) {
      return other.value > value ? other : this;
    }
  }

  private final Map<Long, Dictionary> byId = new HashMap<>();
  private boolean changed;

  /** Each dictionary is empty until its first message. */
  DictionaryIndexes(List<ParsedField> schema) {
    schema.forEach(field -> field.visit(this::declare));
  }

  private void declare(ParsedField field) {
    Encoding encoding = field.encoding();
    if (encoding != null) {
      ParsedField values = encoding.values();
      ParsedField first = byId.computeIfAbsent(encoding.id(), id -> new Dictionary(values)).values;
      if (values.difference(first).isPresent()) {
        throw field.fault("the dictionary of \"" + first.path() + "\", but another type");
      }
    }
  }

  /** The field of a dictionary's values. */
  ParsedField values(long id) {
    return dictionary(id).values;
  }

  void receive(Message message, Batch values) {
    Dictionary dictionary = dictionary(message.dictionaryId());
    Map<Long, Index> inner = highestIndexes(values.columns(), new HashMap<>());
    if (message.strict()) {
      // The format lets an inner dictionary come later, but some readers resolve it now.
      requireWithin(inner);
    }
    if (!message.isDelta()) {
      dictionary.length = 0;
      dictionary.innerIndexes.clear();
    }
    dictionary.length += values.rows();
    if (dictionary.length > Integer.MAX_VALUE) {
      throw dictionary.values.fault(
          "a dictionary that has grown to " + dictionary.length + " values");
    }
    inner.forEach((id, index) -> dictionary.innerIndexes.merge(id, index, Index::max));
    changed = true;
  }

  void check(Batch batch) {
    if (!byId.isEmpty()) {
      requireWithin(highestIndexes(batch.columns(), new HashMap<>()));
    }
    if (changed) {
      // A dictionary that another refers to may have been replaced by a shorter one.
      byId.values().forEach(dictionary -> requireWithin(dictionary.innerIndexes));
      changed = false;
    }
  }

  private Dictionary dictionary(long id) {
    Dictionary dictionary = byId.get(id);
    if (dictionary == null) {
      throw new InvalidArrowException("dictionary " + id + " is not in the schema");
    }
    return dictionary;
  }

  private void requireWithin(Map<Long, Index> indexes) {
    indexes.forEach((id, index) -> index.field.checkIndex(index.value, dictionary(id).length));
  }

  /** Adds the highest index into each dictionary to {@code found}, and returns that. */
  private static Map<Long, Index> highestIndexes(List<Column> columns, Map<Long, Index> found) {
    for (Column column : columns) {
      Encoding encoding = column.field().encoding();
      if (encoding != null) {
        found.merge(encoding.id(), new Index(highestIndex(column), column.field()), Index::max);
      }
      highestIndexes(column.children(), found);
    }
    return found;
  }

  /** Returns -1 if all rows are null. The index of a null has no meaning. */
  private static long highestIndex(Column column) {
    long highest = -1;
    for (int row = 0; row < column.length(); row++) {
      if (!column.isNull(row)) {
        highest = Math.max(highest, column.dictionaryIndex(row));
      }
    }
    return highest;
  }
}
