package io.udfdispatch.arrow;

import io.udfdispatch.validation.Column;
import io.udfdispatch.validation.ParsedField.Encoding;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.types.pojo.Schema;

/** Turns dictionary-encoded fields, at any depth, into plain values. */
public final class Dictionaries {
  private Dictionaries() {}

  /** A provider without dictionaries. */
  public static DictionaryProvider none() {
    return new DictionaryProvider.MapDictionaryProvider();
  }

  /**
   * A copy of the batch without dictionary encodings, which the caller closes.
   *
   * @throws ArrowDataException if a dictionary is missing, or an index lies outside it
   */
  public static VectorSchemaRoot decode(
      VectorSchemaRoot batch, DictionaryProvider dictionaries, BufferAllocator allocator) {
    Schema schema = Schemas.of(batch, dictionaries);
    List<Column> columns = decode(Vectors.view(Schemas.parse(schema), batch), dictionaries);
    return Vectors.load(Schemas.plain(schema), batch.getRowCount(), columns, allocator, null);
  }

  static List<Column> decode(List<Column> columns, DictionaryProvider dictionaries) {
    List<Column> plain = new ArrayList<>(columns.size());
    for (Column column : columns) {
      plain.add(decode(column, dictionaries));
    }
    return plain;
  }

  private static Column decode(Column column, DictionaryProvider dictionaries) {
    Encoding encoding = column.field().encoding();
    if (encoding == null) {
      List<Column> children = decode(column.children(), dictionaries);
      return new Column(
          column.field(), column.length(), column.nullCount(), column.buffers(), children);
    }
    Column values = decode(values(encoding, dictionaries), dictionaries);
    return Gather.rows(
        values, ArrowDataException.parsing("The ", () -> indexes(column, values.length())));
  }

  private static long[] indexes(Column column, int dictionaryLength) {
    long[] indexes = MemoryBudget.unlimited().longs(column.length());
    for (int row = 0; row < indexes.length; row++) {
      indexes[row] = column.isNull(row) ? Gather.NULL : column.dictionaryIndex(row);
      column.field().checkIndex(indexes[row], dictionaryLength);
    }
    return indexes;
  }

  /** A view of a dictionary that the provider is known to have. */
  static Column values(Encoding encoding, DictionaryProvider dictionaries) {
    return Vectors.view(encoding.values(), dictionaries.lookup(encoding.id()).getVector());
  }
}
