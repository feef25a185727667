package io.udfdispatch.cli.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.cli.TestTables;
import io.udfdispatch.tables.Joined;
import io.udfdispatch.tables.input.InputOptions;
import io.udfdispatch.tables.input.TableInput;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PreviewTest {
  @TempDir Path folder;

  private List<String> shown(String csv, int width) throws IOException {
    List<String> lines = new ArrayList<>();
    InputOptions input = TestTables.input(Files.writeString(folder.resolve("t.csv"), csv));
    try (BufferAllocator allocator = new RootAllocator();
        Preview preview = new Preview(lines::add, width, allocator);
        TableInput table = TableInput.open(input, 10, 0, allocator, note -> {})) {
      preview.write(table, false);
      // As after a change of types.
      try (Joined again = new Joined(table::schema, preview.takeBack().orElseThrow(), allocator)) {
        preview.write(again, true);
      }
      preview.publish();
    }
    return lines;
  }

  @Test
  void itShowsWhatFitsAndCountsTheRest() throws IOException {
    assertThat(shown("count,word,far\n" + "1,a\u001bb,x\n".repeat(45), 12))
        .hasSize(23)
        .startsWith("count  word", "─────  ────", "    1  a b")
        .endsWith("Not shown: 25 more rows, and the columns far. Use --output to get all.");
  }

  @Test
  void itAlignsWideCharacters() throws IOException {
    assertThat(shown("a,b\n漢字,1\nx,2\n", 80))
        .containsExactly("a     b", "────  ─", "漢字  1", "x     2");
  }
}
