package io.udfdispatch.tables;

import io.udfdispatch.arrow.Dictionaries;
import io.udfdispatch.tables.input.TableInput;
import io.udfdispatch.tables.output.FileOutput;
import io.udfdispatch.tables.output.Output;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Field;

/** A whole table, in a form that is easy to compare: a row is its values with | between. */
public record Contents(List<String> names, List<String> types, List<String> rows) {
  public static Contents of(Path file) {
    try (BufferAllocator allocator = new RootAllocator();
        TableInput table =
            TableInput.open(TableCase.options(file), 1000, 0, allocator, note -> {})) {
      return of(table, allocator);
    }
  }

  static Contents of(Batches table, BufferAllocator allocator) {
    List<String> types =
        table.schema().getFields().stream().map(field -> field.getType().toString()).toList();
    List<String> rows = new ArrayList<>();
    while (table.next()) {
      try (VectorSchemaRoot plain =
          Dictionaries.decode(table.root(), table.dictionaries(), allocator)) {
        rows.addAll(rows(plain));
      }
    }
    return new Contents(
        table.schema().getFields().stream().map(Field::getName).toList(), types, rows);
  }

  public static List<String> rows(VectorSchemaRoot batch) {
    return IntStream.range(0, batch.getRowCount())
        .mapToObj(
            row ->
                batch.getFieldVectors().stream()
                    .map(vector -> String.valueOf(vector.getObject(row)))
                    .collect(Collectors.joining("|")))
        .toList();
  }

  /** Writes one file's table to another, and returns that. */
  public static Path copy(Path source, Path target) {
    try (BufferAllocator allocator = new RootAllocator();
        Output output = new FileOutput(target, allocator);
        TableInput table =
            TableInput.open(TableCase.options(source), 1000, 0, allocator, note -> {})) {
      output.write(table, true);
      output.publish();
    }
    return target;
  }

  /** The names in a folder, hidden ones too. */
  public static List<String> namesIn(Path folder) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.map(file -> file.getFileName().toString()).sorted().toList();
    }
  }
}
