package io.udfdispatch.cli.table;

import io.udfdispatch.arrow.Schemas;
import java.util.OptionalDouble;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.types.pojo.Schema;

/** A table that is read once, a batch at a time, by one thread at a time. */
public interface Batches extends AutoCloseable {
  /** The current batch, lent until {@link #next}. Before the first, only its schema counts. */
  VectorSchemaRoot root();

  /** The dictionaries of the current batch. */
  DictionaryProvider dictionaries();

  /** Moves to the next batch, which may have no rows. Returns false at the end. */
  boolean next();

  /** The schema as it travels: an encoded field has the type of its values. */
  default Schema schema() {
    return Schemas.of(root(), dictionaries());
  }

  /** The share of the table read so far, from 0 to 1, if known. Any thread may ask, at any time. */
  default OptionalDouble progress() {
    return OptionalDouble.empty();
  }

  @Override
  void close();
}
