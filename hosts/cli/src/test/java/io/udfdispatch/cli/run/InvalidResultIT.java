package io.udfdispatch.cli.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.cli.Terminal;
import io.udfdispatch.cli.Terminal.Result;
import io.udfdispatch.cli.TerminalCase;
import java.io.IOException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A function that cuts its text to four bytes, and so splits a character in the second batch. */
class InvalidResultIT extends TerminalCase {
  @BeforeEach
  void writeFunctionAndTable() throws IOException {
    terminal.write("t.csv", "word\nwater\ncafé\n");
    terminal.writeFunction(
        """
        VarCharVector cut = new VarCharVector("short", context.allocator());
        cut.setSafe(0, ((VarCharVector) batch.getVector("word")).get(0), 0, 4);
        cut.setValueCount(1);
        return batch.addVector(1, cut);
        """);
  }

  @ParameterizedTest
  @ValueSource(strings = {"out.csv", "out.jsonl", "out.parquet", "out.arrow"})
  void textThatIsNotUtf8ReachesNoFile(String output) throws Exception {
    terminal
        .call("run", "F.java", "--input", "t.csv", "--batch-rows", "1", "--output", output)
        .failed(1, "\"short\"", "not UTF-8");

    assertThat(Terminal.namesIn(terminal.folder)).containsExactly("F.java", "t.csv");
  }

  @Test
  void norStdoutFromSeveralWorkers() throws Exception {
    Result result =
        terminal.run("run", "F.java", "--input", "t.csv", "--batch-rows", "1", "--parallel", "2");

    result.failed(1, "\"short\"", "not UTF-8");
    assertThat(result.out()).isEmpty();
  }
}
