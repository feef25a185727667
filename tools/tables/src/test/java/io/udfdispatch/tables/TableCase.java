package io.udfdispatch.tables;

import io.udfdispatch.tables.input.InputOptions;
import io.udfdispatch.tables.input.TableInput;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

/** Reads files with flags as a user types them, and keeps the notes. */
abstract class TableCase {
  @TempDir Path folder;
  final List<String> notes = new ArrayList<>();

  static InputOptions options(Path file, String... flags) {
    String[] words =
        Stream.concat(Stream.of("--input", file.toString()), Stream.of(flags))
            .toArray(String[]::new);
    return CommandLine.populateCommand(new InputOptions(), words);
  }

  static String[] words(@Nullable String flags) {
    return flags == null || flags.isEmpty() ? new String[0] : flags.split(" ");
  }

  Contents read(Path file, String... flags) {
    try (BufferAllocator allocator = new RootAllocator();
        TableInput table = TableInput.open(options(file, flags), 1000, 0, allocator, notes::add)) {
      return Contents.of(table, allocator);
    }
  }

  Contents csv(String text, String... flags) throws IOException {
    return read(Files.writeString(folder.resolve("t.csv"), text), flags);
  }

  Contents jsonl(String text, String... flags) throws IOException {
    return read(Files.writeString(folder.resolve("t.jsonl"), text), flags);
  }
}
