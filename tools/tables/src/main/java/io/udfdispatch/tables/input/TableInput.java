package io.udfdispatch.tables.input;

import io.udfdispatch.arrow.ArrowDataException;
import io.udfdispatch.arrow.CommonSchema;
import io.udfdispatch.tables.Batches;
import io.udfdispatch.tables.Format;
import io.udfdispatch.tables.Joined;
import io.udfdispatch.tables.Part;
import io.udfdispatch.tables.Source;
import io.udfdispatch.tables.TableException;
import io.udfdispatch.tables.arrow.ArrowIndex;
import io.udfdispatch.tables.parquet.ParquetInput;
import io.udfdispatch.tables.text.BadLine;
import io.udfdispatch.tables.text.Partitions;
import io.udfdispatch.tables.text.TextInput;
import java.io.Closeable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.Uncheck;
import org.jspecify.annotations.Nullable;

/** The one place that reads input. All files become one table, whose columns are joined by name. */
public final class TableInput extends Joined {
  private final Partitions partitions;
  private final List<BadLine> badLines;
  private final List<Source> sources;
  private final List<@Nullable Closeable> owned;

  private TableInput(
      Schema schema,
      List<Part> parts,
      Partitions partitions,
      List<@Nullable Closeable> owned,
      List<BadLine> badLines,
      BufferAllocator allocator) {
    super(() -> schema, parts, allocator);
    this.badLines = badLines;
    sources = parts.stream().map(part -> (Source) part.origin()).distinct().toList();
    this.partitions = partitions;
    this.owned = owned;
  }

  /**
   * Text is read to its end here, to learn its types. An interrupt ends that.
   *
   * @param batchRows the most rows in a batch, where the file has no batches of its own
   * @param mostBadLines so many malformed lines are left out, and become the {@link #badLines}
   * @param listener is told what was inferred beyond the ordinary
   */
  public static TableInput open(
      InputOptions options,
      int batchRows,
      long mostBadLines,
      BufferAllocator allocator,
      Consumer<String> listener) {
    List<Source> sources = Sources.of(options);
    Source first = sources.get(0);
    Consumer<String> notes =
        note -> listener.accept((first.isPart() ? options.inputs.get(0) : first) + ": " + note);
    List<@Nullable Closeable> owned = new ArrayList<>(sources.stream().map(Source::copy).toList());
    try {
      options.checkApplyTo(first);
      List<Part> parts = new ArrayList<>();
      List<BadLine> badLines = List.of();
      for (Source source : sources) {
        if (source.format().isText() != first.format().isText()
            || source.format().isDelimited() != first.format().isDelimited()
            || (source.format() == Format.PARQUET) != (first.format() == Format.PARQUET)) {
          throw TableException.reading(
              source,
              "it has another format than %s. Choose the files with a pattern, such as 'folder/*.csv'."
                  .formatted(first));
        }
      }
      if (first.format().isText()) {
        TextInput text =
            TextInput.scan(sources, options.text, batchRows, mostBadLines, allocator, notes);
        badLines = text.badLines();
        owned.add(text);
        parts.addAll(text.parts());
      } else {
        options.text.checkTypesAreAmong(List.of(), sources);
        parts.addAll(
            first.format() == Format.PARQUET
                ? ParquetInput.parts(sources, options.cutNanoseconds, batchRows, allocator)
                : sources.stream()
                    .map(source -> ArrowIndex.part(source, source.path(), allocator))
                    .toList());
      }
      Schema own = commonSchema(first.format().isText() ? parts.subList(0, 1) : parts, notes);
      Partitions partitions = new Partitions(sources, options.text, notes);
      List<Field> fields = new ArrayList<>(own.getFields());
      partitions.fields().stream()
          .filter(field -> !namesOf(own).contains(field.getName()))
          .forEach(fields::add);
      return new TableInput(
          new Schema(fields, own.getCustomMetadata()),
          parts,
          partitions,
          owned,
          badLines,
          allocator);
    } catch (RuntimeException failure) {
      owned.forEach(IOUtils::closeQuietly);
      throw failure;
    }
  }

  /** In their order. */
  public List<BadLine> badLines() {
    return badLines;
  }

  /** Whether this file is part of the table, by whatever name. */
  public boolean reads(Path file) {
    return Files.exists(file)
        && sources.stream()
            .anyMatch(
                source ->
                    source.copy() == null
                        && Uncheck.getAsBoolean(() -> Files.isSameFile(file, source.path())));
  }

  private static Schema commonSchema(List<Part> parts, Consumer<String> notes) {
    CommonSchema common = new CommonSchema();
    List<String> differences = new ArrayList<>();
    for (Part part : parts) {
      try (Batches table = part.open()) {
        if (!common.schema().getFields().isEmpty() && !table.schema().getFields().isEmpty()) {
          ((Source) part.origin())
              .compareNames(namesOf(common.schema()), namesOf(table.schema()))
              .ifPresent(differences::add);
        }
        common.add(table.schema());
      } catch (ArrowDataException conflict) {
        throw TableException.reading(
            part.origin(), "it does not fit the files before it. " + conflict.getMessage());
      }
    }
    differences.stream().findFirst().ifPresent(notes);
    return common.schema();
  }

  private static List<String> namesOf(Schema schema) {
    return schema.getFields().stream().map(Field::getName).toList();
  }

  @Override
  protected void complete(VectorSchemaRoot batch, Schema own, Part part) {
    Source source = (Source) part.origin();
    for (Field field : partitions.fields()) {
      FieldVector vector = batch.getVector(field.getName());
      if (!namesOf(own).contains(field.getName()) && vector.getField().equals(field)) {
        partitions.fill(vector, source, batch.getRowCount());
      }
    }
  }

  @Override
  public void close() {
    super.close();
    owned.forEach(IOUtils::closeQuietly);
  }
}
