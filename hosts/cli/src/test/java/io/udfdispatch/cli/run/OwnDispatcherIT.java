package io.udfdispatch.cli.run;

import static io.udfdispatch.cli.Terminal.TIP_PERCENT;
import static io.udfdispatch.cli.Terminal.TRIPS;
import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.cli.Terminal.Result;
import io.udfdispatch.cli.TerminalCase;
import io.udfdispatch.fixtures.TestJar;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Our own workers on a dispatcher that comes with --bundle. */
class OwnDispatcherIT extends TerminalCase {
  @ParameterizedTest
  @CsvSource({
    "(&(worker=direct)(|(transport=uds)(transport=tcp))), Unix socket",
    "(transport=tcp), TCP"
  })
  void theWorkerGetsATransportThatTheFilterTakes(String filter, String transport) throws Exception {
    Result result = runThrough(filter).succeeded();

    assertThat(result.out()).hasLineCount(9);
    assertThat(result.err()).contains("through wrapper", transport);
  }

  @Test
  void aFilterThatTakesNoneOfOurTransportsIsQuoted() throws Exception {
    runThrough("(transport=pigeon)").failed(2, "wrapper", "(transport=pigeon)");
  }

  private Result runThrough(String filter) throws Exception {
    TestJar.bundle("wrapper")
        .header("Bundle-Activator", Wrapper.class.getName())
        .header("Import-Package", "io.udfdispatch.api,io.udfdispatch.spi,org.osgi.framework")
        .header(Wrapper.FILTER_HEADER, filter)
        .classes(Wrapper.class)
        .write(terminal.folder.resolve("wrapper.jar"));
    return terminal.run(
        "run", TIP_PERCENT, "--input", TRIPS, "--bundle", "wrapper.jar", "--dispatcher", "wrapper");
  }
}
