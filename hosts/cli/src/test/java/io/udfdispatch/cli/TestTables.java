package io.udfdispatch.cli;

import io.udfdispatch.tables.input.InputOptions;
import io.udfdispatch.tables.input.TableInput;
import io.udfdispatch.tables.output.FileOutput;
import io.udfdispatch.tables.output.Output;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import picocli.CommandLine;

/** Reads and converts the tables of a test. A row is its values with | between them. */
public final class TestTables {
  private TestTables() {}

  public static List<String> rows(Path file) {
    try (BufferAllocator allocator = new RootAllocator();
        TableInput table = TableInput.open(input(file), 1000, 0, allocator, note -> {})) {
      List<String> rows = new ArrayList<>();
      while (table.next()) {
        rows.addAll(rows(table.root()));
      }
      return rows;
    }
  }

  public static List<String> rows(VectorSchemaRoot batch) {
    return batch.contentToTSVString().lines().skip(1).map(row -> row.replace('\t', '|')).toList();
  }

  public static void copy(Path source, Path target) {
    try (BufferAllocator allocator = new RootAllocator();
        Output output = new FileOutput(target, allocator);
        TableInput table = TableInput.open(input(source), 1000, 0, allocator, note -> {})) {
      output.write(table, true);
      output.publish();
    }
  }

  /** The options for a file that is read with no other flag. */
  public static InputOptions input(Path file) {
    return CommandLine.populateCommand(new InputOptions(), "--input=" + file);
  }
}
