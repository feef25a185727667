package io.udfdispatch.cli.run;

import static io.udfdispatch.cli.Terminal.TRIPS;
import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.cli.Terminal.Result;
import io.udfdispatch.cli.TerminalCase;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An output that belongs to someone else, and a user who may not give files away. */
@Tag("linux")
@EnabledIfSystemProperty(named = "user.name", matches = "root", disabledReason = "needs chown")
class ForeignOutputIT extends TerminalCase {
  @ParameterizedTest
  @ValueSource(strings = {"unix:uid", "unix:gid"})
  void isRefusedBeforeTheFunctionRuns(String attribute) throws Exception {
    terminal.writeFunction("System.out.println(\"it ran\"); return batch;");
    Path output = terminal.write("out.csv", "old");
    Files.setAttribute(output, attribute, 54321);
    ProcessBuilder command =
        terminal.command("run", "F.java", "--input", TRIPS, "--output", "out.csv");
    command.command().addAll(0, List.of("setpriv", "--bounding-set=-chown", "--inh-caps=-chown"));

    Result result = terminal.finish(command.start());

    result.failed(2, "Cannot write out.csv", "54321", "Remove it first");
    assertThat(result.err()).doesNotContain("it ran");
    assertThat(output).hasContent("old");
  }
}
