package io.udfdispatch.itests.console;

import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.functions.Functions;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What an operator sees of a handle. */
class FunctionsIT extends OnConsole {
  private static final String COUNTS = "half\\.py:half +1000 +1 +0 +[\\d.]+ m?s +[\\d.]+ m?s";

  private void makeCalls() throws Exception {
    Path file = Files.writeString(folder.resolve("half.py"), "def half(n: int): return 1 / n");
    try (var half =
        Functions.on(platform.manager())
            .python(file, "half")
            .workers(1)
            .open(int.class, double.class)) {
      assertThat(half.callAll(Collections.nCopies(1000, 2))).containsOnly(0.5);
      failure(() -> half.call(0));
    }
  }

  @Test
  void theShellAndTheMetricsCountEachCallAndNothingAsCancelled() throws Exception {
    startWithShell();
    assertThat(shell.run("udf:functions")).contains("No handle");
    makeCalls();

    assertThat(shell.run("udf:functions")).containsPattern(COUNTS);
    assertThat(getWithToken("/metrics").body())
        .contains(
            "udf_calls_total{function=\"half.py:half\",outcome=\"answered\"} 1000",
            "udf_calls_total{function=\"half.py:half\",outcome=\"function\"} 1",
            "udf_call_duration_seconds_count{function=\"half.py:half\"} 1001",
            "udf_call_duration_seconds_bucket{function=\"half.py:half\",le=",
            "udf_sessions_total{dispatcher=\"process\",outcome=\"cancelled\"} 0");
  }

  @Test
  @Tag("chromium")
  void thePageShowsThem(@TempDir Path profile) throws Exception {
    platform = settings.start();
    makeCalls();
    try (Browser browser = new Browser(profile)) {
      browser.driver.get(pageAddress());
      eventually(
          () ->
              assertThat(browser.text("#functions").replaceAll("\\s+", " "))
                  .containsPattern(COUNTS));
      browser.photograph(TARGET.resolve("page-functions.png"));
    }
  }
}
