package io.udfdispatch.tables;

import java.util.OptionalDouble;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorLoader;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.types.pojo.Schema;

/** A table's buffers under another schema of the same layout. Takes over the table. */
final class RelabelledBatches implements Batches {
  private final Batches table;
  private final VectorSchemaRoot root;

  RelabelledBatches(Batches table, Schema schema, BufferAllocator allocator) {
    this.table = table;
    root = VectorSchemaRoot.create(schema, allocator);
  }

  @Override
  public VectorSchemaRoot root() {
    return root;
  }

  @Override
  public DictionaryProvider dictionaries() {
    return table.dictionaries();
  }

  @Override
  public boolean next() {
    if (!table.next()) {
      return false;
    }
    try (ArrowRecordBatch batch = new VectorUnloader(table.root()).getRecordBatch()) {
      new VectorLoader(root).load(batch);
    }
    return true;
  }

  @Override
  public OptionalDouble progress() {
    return table.progress();
  }

  @Override
  public void close() {
    root.close();
    table.close();
  }
}
