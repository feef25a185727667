package io.udfdispatch.itests.node;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** What came of one call of {@code bin/udf}. */
record Run(int exitCode, String output, String errors) {
  static final Path CHECKOUT = Path.of(System.getProperty("checkout"));

  /** Runs the command in {@code directory} to its end, and keeps its prints in {@code scratch}. */
  static Run of(Path directory, Path scratch, List<String> arguments)
      throws IOException, InterruptedException {
    Path output = scratch.resolve("stdout");
    Path errors = scratch.resolve("stderr");
    ProcessBuilder builder = new ProcessBuilder(CHECKOUT.resolve("bin/udf").toString());
    builder.command().addAll(arguments);
    // Without this, the launcher might start a build inside the build.
    builder.environment().put("UDF_HOME", CHECKOUT.resolve("hosts/cli/target/udf").toString());
    builder.environment().put("UDF_JAVA_OPTIONS", "-XX:TieredStopAtLevel=1");
    builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
    builder.directory(directory.toFile());
    Process udf = builder.redirectOutput(output.toFile()).redirectError(errors.toFile()).start();
    try {
      assertThat(udf.waitFor(2, TimeUnit.MINUTES)).as("udf has exited").isTrue();
    } finally {
      udf.destroy();
    }
    return new Run(udf.exitValue(), Files.readString(output), Files.readString(errors));
  }
}
