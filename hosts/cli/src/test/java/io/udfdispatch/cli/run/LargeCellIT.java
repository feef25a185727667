package io.udfdispatch.cli.run;

import static io.udfdispatch.cli.Terminal.TRIPS;
import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.cli.Terminal;
import io.udfdispatch.cli.TerminalCase;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A cell that is larger than a message may be by default, on the Java worker. */
class LargeCellIT extends TerminalCase {
  private static final int CELL_BYTES = 200_000_000;
  private static final String ONE_LARGE_CELL =
      """
      VarBinaryVector cell = new VarBinaryVector("cell", context.allocator());
      cell.setSafe(0, new byte[%d]);
      cell.setValueCount(1);
      return VectorSchemaRoot.of(cell);
      """
          .formatted(CELL_BYTES);

  @ParameterizedTest
  @ValueSource(strings = {"grpc-direct", "process"})
  void theAdviceToRaiseTheLimitWorksInBothDirections(String dispatcher) throws Exception {
    terminal.writeFunction(ONE_LARGE_CELL);
    run(dispatcher, TRIPS, "large.arrow").failed(1, "128 MiB", "maxMessageBytes");
    run(dispatcher, TRIPS, "large.arrow", "--set", "maxMessageBytes=300000000").succeeded();

    terminal.writeFunction("return batch;");
    run(dispatcher, "large.arrow", "copy.arrow", "--set", "maxMessageBytes=300000000").succeeded();
    assertThat(Files.size(terminal.folder.resolve("copy.arrow"))).isGreaterThan(CELL_BYTES);
  }

  private Terminal.Result run(String dispatcher, String input, String output, String... more)
      throws Exception {
    List<String> words = new ArrayList<>(List.of("run", "F.java", "--dispatcher", dispatcher));
    words.addAll(List.of("--input", input, "--output", output));
    words.addAll(List.of(more));
    return terminal.run(words.toArray(String[]::new));
  }
}
