package io.udfdispatch.cli.run;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.cli.Terminal;
import io.udfdispatch.cli.TerminalCase;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import org.junit.jupiter.api.Test;

class StandardInputIT extends TerminalCase {
  @Test
  void csvOnStdinIsReadAsAFileIs() throws Exception {
    Process process =
        terminal
            .command("run", Terminal.TIP_PERCENT, "--input", "-", "--skip-line", "last")
            .start();
    try (OutputStream input = process.getOutputStream()) {
      input.write("May\r\nfare;tip\r\n12,5;2,5\r\nEnd\r\n".getBytes(StandardCharsets.UTF_16));
    }
    Terminal.Result result = terminal.finish(process).succeeded();
    assertThat(result.out()).isEqualTo("fare,tip,tip_percent\n12.5,2.5,20.0\n");
    assertThat(result.err()).contains("udf: note: stdin: line 2 is the header");
  }

  @Test
  void aSignalEndsTheWaitForStdinAndLeavesNothing() throws Exception {
    Process process =
        terminal
            .command("run", Terminal.TIP_PERCENT, "--input", "-", "--output", "out.csv")
            .start();
    try (OutputStream input = process.getOutputStream()) {
      // More than a pipe holds, so the command is reading when this returns.
      input.write("1\n".repeat(1 << 20).getBytes(UTF_8));
      input.flush();
      process.toHandle().destroy();
      assertThat(terminal.finish(process).exitCode()).isEqualTo(143);
    }
    assertThat(terminal.folder).isEmptyDirectory();
  }
}
