package io.udfdispatch.cli;

import static io.udfdispatch.cli.Terminal.TIP_PERCENT;
import static io.udfdispatch.cli.Terminal.TRIPS;
import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.cli.Terminal.Result;
import org.junit.jupiter.api.Test;

/** The flag --set, on the commands that start a platform for one job. */
class SettingsIT extends TerminalCase {
  @Test
  void aSettingReachesThePlatform() throws Exception {
    Result result =
        terminal.call(
            "run",
            TIP_PERCENT,
            "--input",
            TRIPS,
            "--output",
            "out.csv",
            "--set",
            "maxPayloadBytes=10");

    result.failed(1, "maxPayloadBytes");
  }

  @Test
  void eachCommandRefusesABadSettingInOneLineThatNamesIt() throws Exception {
    refuses("maxWorkers", "run", TIP_PERCENT, "--input", TRIPS, "--set", "maxWorkers=0");
    refuses("drainTimeMillis", "check", TIP_PERCENT, "--set", "drainTimeMillis=5s");
    refuses("no setting maxWorker.", "dispatchers", "--set", "maxWorker=2");
  }

  private void refuses(String words, String... arguments) throws Exception {
    Result result = terminal.call(arguments);

    result.failed(2, words);
    assertThat(result.err()).hasLineCount(1);
    assertThat(result.out()).isEmpty();
  }
}
