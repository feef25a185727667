package io.udfdispatch.arrow.session;

import io.udfdispatch.arrow.Schemas;
import io.udfdispatch.arrow.call.BatchCursor;
import java.util.Optional;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.types.pojo.Schema;

/** A caller's batches, checked against the input schema, because a worker may not check them. */
final class SourceCursor implements BatchCursor {
  private final VectorSource source;
  private final Schema schema;
  private VectorSchemaRoot root = VectorSchemaRoot.of();

  SourceCursor(VectorSource source, Schema schema) {
    this.source = source;
    this.schema = schema;
  }

  @Override
  public boolean next() {
    Optional<VectorSchemaRoot> batch = source.next();
    if (batch.isPresent()) {
      root = batch.get();
      Schemas.requireMatch(schema, Schemas.of(root, dictionaries()));
    }
    return batch.isPresent();
  }

  @Override
  public VectorSchemaRoot root() {
    return root;
  }

  @Override
  public DictionaryProvider dictionaries() {
    return source.dictionaries();
  }

  @Override
  public Schema schema() {
    return schema;
  }
}
