package io.udfdispatch.tables;

import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * The one place that reads input, and the owner of the databases that reading and writing need.
 * Close it after everything that it has handed out. Only {@link #cancel} may be called from another
 * thread.
 */
public final class Tables implements AutoCloseable {
  private final BufferAllocator allocator;
  private final Consumer<String> notes;
  private final List<DuckDb> databases = new CopyOnWriteArrayList<>();

  /** Tells {@code notes}, while a table is opened, what was inferred beyond the ordinary. */
  public Tables(BufferAllocator allocator, Consumer<String> notes) {
    this.allocator = allocator;
    this.notes = notes;
  }

  /**
   * Opens a table. Text is read to its end here, to learn its types; an interrupt ends that.
   *
   * @param batchRows the size of the batches, where the file has none of its own
   */
  public Batches read(InputOptions options, int batchRows) {
    Source source = Source.of(options.file());
    Format format = source.format(options.format);
    options.checkApplyTo(format);
    Consumer<String> named = note -> notes.accept(source.name() + ": " + note);
    return switch (format) {
      case CSV, TSV, JSONL -> new TextInput(source, format, options, batchRows, allocator, named);
      case PARQUET -> {
        Path file = regularFile(source);
        DuckDb database = database(cause -> TableException.reading(file, cause));
        yield new ParquetInput(database, options, batchRows, allocator, named);
      }
      case ARROW, ARROWS -> ArrowInput.open(regularFile(source), allocator);
    };
  }

  private static Path regularFile(Source source) {
    if (source.isPipe()) {
      throw TableException.reading(
          source.name(),
          "only CSV, TSV and JSON Lines can come through a pipe. Save it to a file first.");
    }
    return source.path();
  }

  /** The schema of a list of columns in DuckDB's words, such as {@code a bigint, b varchar}. */
  public Schema parseColumns(String columns) {
    DuckDb database =
        database(
            cause ->
                new TableException(
                    ("Cannot understand the columns '%s': %s\n"
                            + "Give names and DuckDB types, such as 'a bigint, b varchar'.")
                        .formatted(columns, cause)));
    // from_json takes a type's name as a value, so the text is never part of the query.
    return database.schemaOf(
        "SELECT parsed.* FROM (SELECT from_json('{}', to_json(%s)) AS parsed)"
            .formatted(Sql.literal("STRUCT(" + columns + ")")));
  }

  /** A file in the format that its extension names. A target that cannot be written fails here. */
  public Output toFile(Path target) {
    return new FileOutput(target, Format.of(target), converter(target));
  }

  /** CSV on the process's stdout. */
  public Output toStandardOutput() {
    return new StandardOutput(converter("the output"));
  }

  /** The first rows, laid out for a terminal of this many columns. */
  public Output toPreview(Consumer<String> terminal, int width) {
    return new Preview(converter("the preview"), terminal, width);
  }

  /** Makes the queries under way fail. */
  public void cancel() {
    databases.forEach(DuckDb::cancel);
  }

  @Override
  public void close() {
    databases.forEach(DuckDb::close);
  }

  private Converter converter(Object target) {
    return new Converter(
        allocator, target, () -> database(cause -> TableException.writing(target, cause)));
  }

  private DuckDb database(Function<String, TableException> failure) {
    DuckDb database = new DuckDb(allocator, failure);
    databases.add(database);
    return database;
  }
}
