package io.udfdispatch.itests.console;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.api.WorkerSession;
import io.udfdispatch.fixtures.Numbers;
import io.udfdispatch.fixtures.Swapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("chromium")
class PageIT extends OnConsole {
  private static final String SCOPE = "<img src=x onerror=\"window.owned=1\"></td>&amp;";
  private static final String OUTPUT =
      "</pre><script>window.owned=2</script><a href=\"//x\">link</a>";
  private static final String BACKGROUND = "getComputedStyle(document.body).backgroundColor";

  @Test
  void followsTheHostByItselfAndShowsHostileTextAsText(@TempDir Path profile) throws Exception {
    settings.set("unhealthyAfterFailures", 1);
    startWithShell();
    try (Browser browser = new Browser(profile)) {
      browser.driver.get(url("/"));
      assertThat(browser.text("body")).contains("needs a token", "udf:page");
      browser.photograph(TARGET.resolve("page-refused.png"));
      assertThat(browser.log()).anyMatch(entry -> entry.contains("401"));

      browser.driver.get(shell.run("udf:page").strip());
      eventually(() -> assertThat(browser.text("#verdict")).isEqualTo("Healthy"));
      assertThat(browser.text("#dispatchers")).contains("grpc-direct", "process", "1.1.0");
      assertThat(browser.text("#pools")).contains("No scope");
      browser.evaluate("window.sameLoad = true");

      finish(open("python", WorkerScope.named(SCOPE), "f", ECHO), new Numbers(0, 50, 10_000));
      failure(
          () ->
              run(
                  "python",
                  SCOPE + "\u202e",
                  "print('" + OUTPUT + "\\x1b[0m', flush=True)\nos._exit(3)"));
      Files.writeString(folder.resolve("broken.json"), "{\"<b>bold</b>\": 1}");
      eventually(
          () -> {
            assertThat(browser.text("#verdict")).isEqualTo("Unhealthy");
            assertThat(browser.text("#complaints")).contains("The workers of python");
            assertThat(browser.text("#pools")).contains(SCOPE);
            assertThat(browser.text("#failures"))
                .contains(SCOPE + "\\u202e", "WORKER_DIED", OUTPUT + "\\x1b[0m");
            assertThat(browser.text("#warnings")).contains("broken.json", "<b>bold</b>");
            assertThat(browser.text("#throughput")).containsPattern("^\\d+ MiB/s|^\\d{3} KiB/s");
            assertThat(browser.count("#throughput polyline")).isEqualTo(2);
          });
      assertThat(browser.count("main img, main script, main a, #warnings b")).isZero();
      assertThat(browser.evaluate("window.owned")).isNull();
      assertThat(
              browser.evaluate(
                  "performance.getEntriesByType('resource').every(r => r.name.startsWith(location.origin))"))
          .isEqualTo(true);
      assertThat(browser.log()).isEmpty();
      assertThatThrownBy(() -> browser.evaluate("document.body.innerHTML = '<p>'"))
          .hasMessageContaining("TrustedHTML");

      fitsAnyWindow(browser);
      showsDrainingAndKeepsWhatTheReaderClosed(browser);

      shell.run("udf:set consolePort 0");
      eventually(
          () ->
              assertThat(browser.text("#lost"))
                  .contains("does not answer", "What you see is from"));
      assertThat(browser.text("#verdict")).isEqualTo("No contact");
      shell.run("udf:set consolePort " + port);
      eventually(() -> assertThat(browser.text("#lost")).isEmpty());

      installed(CONSOLE).stop();
      installed(CONSOLE).start();
      eventually(() -> assertThat(browser.text("#lost")).contains("token has changed", "udf:page"));
      assertThat(browser.evaluate("window.sameLoad")).isEqualTo(true);
      browser.driver.get(pageAddress());
      eventually(() -> assertThat(browser.text("#verdict")).isEqualTo("Healthy"));
    }
  }

  private static void fitsAnyWindow(Browser browser) throws IOException {
    browser.view(380, "dark");
    assertThat(browser.evaluate("document.documentElement.scrollWidth <= innerWidth"))
        .isEqualTo(true);
    browser.photograph(TARGET.resolve("page-narrow.png"));
    Object dark = browser.evaluate(BACKGROUND);
    browser.view(1280, "light");
    browser.photograph(TARGET.resolve("page-wide.png"));
    assertThat(browser.evaluate(BACKGROUND)).isNotEqualTo(dark);
  }

  private void showsDrainingAndKeepsWhatTheReaderClosed(Browser browser) throws Exception {
    browser.evaluate("document.querySelector('summary').click()");
    failure(() -> run("python", SCOPE, "raise ValueError('<i>wrong</i>')"));
    WorkerSession early = open("python", WorkerScope.named(SCOPE), "f", ECHO);
    new Swapper(platform.bundleContext(), "io.udfdispatch.process").installBeside();
    eventually(
        () -> {
          assertThat(browser.text("#failures")).contains("<i>wrong</i>");
          assertThat(browser.text("#draining")).contains("process 1.1.0", "python");
          assertThat(browser.text("#dispatchers")).contains("1.1.1", "draining");
        });
    assertThat(browser.count("details[open]")).isZero();
    finish(early);
    eventually(() -> assertThat(browser.text("#draining-section")).isEmpty());
  }
}
