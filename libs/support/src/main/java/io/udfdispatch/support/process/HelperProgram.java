package io.udfdispatch.support.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.io.IOException;
import java.io.InputStream;
import java.lang.ProcessBuilder.Redirect;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Runs a helper program that prints a few lines at most on its stdout. */
public final class HelperProgram {
  private HelperProgram() {}

  /** Returns its stdout, or empty unless it succeeded in time. */
  public static Optional<String> run(List<String> command, Duration limit, Redirect errors) {
    return run(new ProcessBuilder(command).redirectError(errors), limit);
  }

  public static Optional<String> run(ProcessBuilder program, Duration limit) {
    Process process;
    try {
      process = program.start();
    } catch (IOException missing) {
      return Optional.empty();
    }
    try (InputStream output = process.getInputStream()) {
      return process.waitFor(limit.toMillis(), MILLISECONDS) && process.exitValue() == 0
          ? Optional.of(new String(output.readNBytes(output.available()), UTF_8))
          : Optional.empty();
    } catch (IOException unreadable) {
      return Optional.empty();
    } catch (InterruptedException interrupt) {
      Thread.currentThread().interrupt();
      return Optional.empty();
    } finally {
      process.descendants().forEach(ProcessHandle::destroyForcibly);
      process.destroyForcibly();
    }
  }
}
