package io.udfdispatch.cli.run.parallel;

import io.udfdispatch.arrow.ArrowDataException;
import io.udfdispatch.arrow.Schemas;
import io.udfdispatch.cli.failure.Failure;
import io.udfdispatch.tables.Batches;
import java.util.Iterator;
import java.util.List;
import java.util.OptionalDouble;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.types.pojo.Schema;

/** The results of the parts as one table, in order. The caller closes the spools. */
final class JoinedParts implements Batches {
  private final Iterator<Spool> parts;
  private final Schema schema;
  private final long totalRows;
  private Batches current;
  private volatile long rows;

  JoinedParts(List<Spool> results) {
    totalRows = results.stream().mapToLong(Spool::rows).sum();
    // A part without rows adds nothing, and its worker could only guess the columns.
    List<Spool> withRows = results.stream().filter(result -> result.rows() > 0).toList();
    parts = (withRows.isEmpty() ? results.subList(0, 1) : withRows).iterator();
    current = parts.next().read();
    schema = current.schema();
  }

  @Override
  public boolean next() {
    while (!current.next()) {
      if (!parts.hasNext()) {
        return false;
      }
      Batches following = parts.next().read();
      current.close();
      current = following;
      try {
        Schemas.requireMatch(schema, current.schema());
      } catch (ArrowDataException mismatch) {
        throw Failure.ofExecution(
            "The workers returned different columns. %s\nDeclare them with --returns."
                .formatted(mismatch.getMessage()));
      }
    }
    long before = rows;
    rows = before + current.root().getRowCount();
    return true;
  }

  @Override
  public OptionalDouble progress() {
    return Batches.share(rows, totalRows);
  }

  @Override
  public VectorSchemaRoot root() {
    return current.root();
  }

  @Override
  public DictionaryProvider dictionaries() {
    return current.dictionaries();
  }

  @Override
  public void close() {
    current.close();
  }
}
