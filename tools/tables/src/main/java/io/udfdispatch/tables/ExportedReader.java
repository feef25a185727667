package io.udfdispatch.tables;

import io.udfdispatch.arrow.Dictionaries;
import io.udfdispatch.arrow.Schemas;
import java.util.Optional;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Presents batches as the reader that Arrow's C interface exports to DuckDB. The caller still owns
 * the table. That interface passes on only an exception's text, so the exception is kept here.
 */
final class ExportedReader extends ArrowReader {
  private final Batches table;
  private final Convertibility convertibility;

  /** The batch without its dictionaries, if it has any. DuckDB fails on nested dictionaries. */
  private @Nullable VectorSchemaRoot decoded;

  private @Nullable RuntimeException failure;

  ExportedReader(BufferAllocator allocator, Batches table, Convertibility convertibility) {
    super(allocator);
    this.table = table;
    this.convertibility = convertibility;
    table.schema().getFields().forEach(convertibility::checkType);
    if (!table.dictionaries().getDictionaryIds().isEmpty()) {
      decoded = VectorSchemaRoot.create(Schemas.plain(table.schema()), allocator);
    }
  }

  Optional<RuntimeException> failure() {
    return Optional.ofNullable(failure);
  }

  @Override
  public boolean loadNextBatch() {
    try {
      do {
        if (!table.next()) {
          return false;
        }
      } while (table.root().getRowCount() == 0);
      if (decoded != null) {
        decoded.close();
        decoded = Dictionaries.decode(table.root(), table.dictionaries(), allocator);
      }
      getVectorSchemaRoot().getFieldVectors().forEach(convertibility::checkValues);
      return true;
    } catch (RuntimeException thrown) {
      failure = thrown;
      throw thrown;
    }
  }

  @Override
  public VectorSchemaRoot getVectorSchemaRoot() {
    return decoded == null ? table.root() : decoded;
  }

  @Override
  protected Schema readSchema() {
    return getVectorSchemaRoot().getSchema();
  }

  @Override
  public long bytesRead() {
    return 0;
  }

  @Override
  protected void closeReadSource() {
    if (decoded != null) {
      decoded.close();
    }
  }
}
