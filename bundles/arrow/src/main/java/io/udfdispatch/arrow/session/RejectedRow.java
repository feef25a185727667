package io.udfdispatch.arrow.session;

import org.apache.arrow.vector.VectorSchemaRoot;
import org.osgi.annotation.versioning.ProviderType;

/**
 * A row that a function has failed on.
 *
 * @since 1.1
 */
@ProviderType
public interface RejectedRow {
  /** Its place among the source's rows, from 0. */
  long index();

  /** A batch of that one row, without dictionary encodings. Valid until the consumer returns. */
  VectorSchemaRoot values();

  /** The function's error, or what became of its worker. */
  String reason();
}
