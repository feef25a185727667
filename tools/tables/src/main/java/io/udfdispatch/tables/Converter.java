package io.udfdispatch.tables;

import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.arrow.c.ArrowArrayStream;
import org.apache.arrow.c.Data;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** Streams a table through DuckDB, into a file or into text. */
final class Converter {
  private static final int TEXT_BATCH_ROWS = 2048;
  private static final String TABLE = "result";

  /** Takes rows of UTF-8 cells. The array is used again for the next row. */
  interface RowSink {
    void accept(byte[] @Nullable [] cells) throws IOException;
  }

  private interface Query {
    void run(DuckDb database, String table) throws IOException;
  }

  private final BufferAllocator allocator;
  private final Object target;
  private final Supplier<DuckDb> databases;

  Converter(BufferAllocator allocator, Object target, Supplier<DuckDb> databases) {
    this.allocator = allocator;
    this.target = target;
    this.databases = databases;
  }

  static List<String> names(Batches table) {
    return table.root().getSchema().getFields().stream().map(Field::getName).toList();
  }

  /** Writes a file of a format that finds its columns by name. */
  void copy(Batches table, Path file, Format format, String options) throws IOException {
    List<String> names = names(table);

    Set<String> seen = new HashSet<>();
    for (String name : names) {
      if (name.isEmpty() || !seen.add(name.toLowerCase(Locale.ROOT))) {
        throw TableException.writing(
            target,
            "the column name '%s' is empty or comes twice. Rename it, or write CSV or Arrow."
                .formatted(name));
      }
    }
    String columns =
        Sql.list(names.size(), at -> Sql.column(at) + " AS " + Sql.identifier(names.get(at)));
    run(
        table,
        format,
        (database, source) -> {
          // ROW_GROUP_SIZE_BYTES needs this. With one thread, the rows still keep their order.
          database.execute("SET preserve_insertion_order = false");
          database.execute(
              "COPY (SELECT %s FROM %s) TO %s (%s, USE_TMP_FILE false)"
                  .formatted(columns, source, Sql.literal(file.toString()), options));
        });
  }

  /** Gives each row to the sink, with its values spelled as in a CSV file. */
  void toText(Batches table, RowSink sink) throws IOException {
    int columns = names(table).size();
    if (columns == 0) {
      while (table.next()) {
        if (table.root().getRowCount() > 0) {
          throw TableException.writing(target, "the result has no columns. Write an Arrow file.");
        }
      }
      return;
    }
    String casts = Sql.list(columns, column -> Sql.column(column) + "::VARCHAR");
    run(
        table,
        Format.CSV,
        (database, source) -> {
          try (ArrowReader text =
              database.stream("SELECT " + casts + " FROM " + source, TEXT_BATCH_ROWS)) {
            VectorSchemaRoot batch = database.call(text::getVectorSchemaRoot);
            byte[][] cells = new byte[columns][];
            while (database.call(text::loadNextBatch)) {
              List<FieldVector> vectors = batch.getFieldVectors();
              for (int row = 0; row < batch.getRowCount(); row++) {
                for (int column = 0; column < columns; column++) {
                  cells[column] = ((VarCharVector) vectors.get(column)).get(row);
                }
                sink.accept(cells);
              }
            }
          }
        });
  }

  private void run(Batches table, Format format, Query query) throws IOException {
    ExportedReader reader =
        new ExportedReader(allocator, table, new Convertibility(target, format));
    try (ArrowArrayStream stream = ArrowArrayStream.allocateNew(allocator)) {
      // The database points at the stream, so it is closed first.
      try (DuckDb database = databases.get()) {
        Data.exportArrayStream(allocator, reader, stream);
        database.register(TABLE, stream);
        query.run(database, Sql.numbered(TABLE, names(table).size()));
      } catch (TableException failure) {
        throw reader.failure().orElse(failure);
      } finally {
        if (stream.snapshot().release != 0) {
          stream.release();
        }
      }
    }
    // If reading the table failed, the output is incomplete, even if DuckDB reports success.
    if (reader.failure().isPresent()) {
      throw reader.failure().get();
    }
  }
}
