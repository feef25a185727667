package io.udfdispatch.cli.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.cli.Terminal.Result;
import io.udfdispatch.cli.TerminalCase;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Our own workers in the sandbox, through bin/udf. Each function says whether it sees its input.
 */
@Tag("bubblewrap")
class SandboxIT extends TerminalCase {
  private Path input;

  @BeforeEach
  void writeFiles() throws IOException {
    input = terminal.write("t.csv", "n\n1\n");
    terminal.write(
        "f.py", "import os\ndef sees(n: int) -> bool:\n  return os.path.exists('" + input + "')\n");
  }

  private ProcessBuilder confined(String function, String... more) {
    List<String> words = new ArrayList<>(List.of("run", function, "--input", "t.csv"));
    words.addAll(List.of("--dispatcher", "sandbox"));
    words.addAll(List.of(more));
    return terminal.command(words.toArray(String[]::new));
  }

  private Result run(ProcessBuilder command) throws Exception {
    return terminal.finish(command.start());
  }

  @Test
  void aJavaFunctionRunsConfined() throws Exception {
    terminal.writeFunction(
        "System.out.println(\"sees \" + new java.io.File(\"%s\").exists()); return batch;"
            .formatted(input));

    Result result = run(confined("F.java")).succeeded();

    assertThat(result.out()).isEqualTo("n\n1\n");
    assertThat(result.err()).contains("sees false");
  }

  @Test
  @Tag("python")
  void aPythonFunctionRunsConfined() throws Exception {
    assertThat(run(confined("f.py:sees")).succeeded().out()).endsWith("false\n");
  }

  @Test
  void requirementsAreNotInstalledOutsideTheSandbox() throws Exception {
    terminal.write("r.txt", "numpy\n");

    run(confined("f.py:sees", "--requirements", "r.txt")).failed(2, "outside the sandbox");
  }
}
