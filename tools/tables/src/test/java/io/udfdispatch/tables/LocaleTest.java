package io.udfdispatch.tables;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** DuckDB takes its locale from the environment, so this needs a process of its own. */
class LocaleTest {
  public static void main(String[] files) {
    Contents.copy(Path.of(files[0]), Path.of(files[1]));
  }

  @Test
  void zonedTimesAreGregorianInEveryLocale(@TempDir Path folder) throws Exception {
    Path source = Files.writeString(folder.resolve("in.csv"), "at\n2023-11-14 22:13:20Z\n");
    Path target = folder.resolve("out.csv");
    Path log = folder.resolve("log");
    ProcessBuilder command =
        new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-XX:TieredStopAtLevel=1",
            "--add-opens=java.base/java.nio=ALL-UNNAMED",
            "-cp",
            System.getProperty("java.class.path"),
            LocaleTest.class.getName(),
            source.toString(),
            target.toString());
    command.environment().put("LC_ALL", "fa_IR.UTF-8");
    Process copy = command.redirectErrorStream(true).redirectOutput(log.toFile()).start();
    try {
      assertThat(copy.waitFor(120, SECONDS)).as("ended").isTrue();
    } finally {
      copy.destroyForcibly();
    }

    assertThat(target).as(Files.readString(log)).hasContent("at\n2023-11-14 22:13:20+00\n");
  }
}
