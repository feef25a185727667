package io.udfdispatch.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.udfdispatch.api.Command;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.support.Shortages;
import io.udfdispatch.support.Words;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.Optional;

/** Starts an empty sandbox, so that what is wrong with the machine is not blamed on a worker. */
final class BubblewrapCheck {
  private static final Duration LIMIT = Duration.ofSeconds(20);
  private static final int LONGEST_COMPLAINT = 2000;

  private static final String GET_IT =
      "Install bubblewrap 0.8 or later, as with 'apt install bubblewrap', 'dnf install bubblewrap' or from conda-forge, and put bwrap on the PATH or in the setting sandboxProgram. It needs Linux.";
  private static final String ALLOW_IT =
      "This system forbids it the namespaces that it needs. Set the sysctl user.max_user_namespaces above 0, and on Debian kernel.unprivileged_userns_clone to 1. On Ubuntu, give bwrap an AppArmor profile that allows userns. In a container, allow user namespaces in its seccomp and AppArmor profiles, and leave /proc unmasked.";

  private BubblewrapCheck() {}

  /**
   * Returns if the sandbox works.
   *
   * @throws UdfException saying why not, and how to repair that
   */
  static void run(Bubblewrap bubblewrap) {
    Optional<String> shortage = Shortages.ofDescriptors();
    if (shortage.isPresent()) {
      throw refusal(bubblewrap, "cannot start. " + shortage.get()).retryable(true).build();
    }
    File program = new File(bubblewrap.program());
    if (!bubblewrap.program().contains("/") || !program.isFile() || !program.canExecute()) {
      throw refusal(bubblewrap, "is missing, or cannot be run. " + GET_IT).build();
    }
    Command nothing = bubblewrap.around(Command.of("/bin/sh", "-c", ":"));
    ProcessBuilder builder = new ProcessBuilder(nothing.words()).redirectErrorStream(true);
    builder.environment().clear();
    builder.environment().putAll(nothing.environment());
    Process process;
    try {
      process = builder.start();
    } catch (IOException e) {
      throw refusal(bubblewrap, "cannot start: " + e.getMessage()).cause(e).build();
    }
    try (InputStream output = process.getInputStream()) {
      if (!process.waitFor(LIMIT.toMillis(), MILLISECONDS)) {
        throw refusal(bubblewrap, "did not start within " + Words.duration(LIMIT) + ".")
            .retryable(true)
            .build();
      }
      if (process.exitValue() != 0) {
        byte[] said = output.readNBytes(Math.min(output.available(), LONGEST_COMPLAINT));
        String complaint = new String(said, UTF_8).strip();
        throw refusal(bubblewrap, "failed. " + repair(complaint))
            .exitCode(process.exitValue())
            .lastOutput(complaint)
            .build();
      }
    } catch (IOException e) {
      throw refusal(bubblewrap, "failed: " + e.getMessage()).cause(e).build();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw UdfException.of(UdfException.Kind.CANCELLED, "The sandbox is no longer needed.");
    } finally {
      process.destroyForcibly();
    }
  }

  private static String repair(String complaint) {
    if (complaint.contains("Unknown option")) {
      return "It is too old. " + GET_IT;
    }
    return complaint.matches("(?s).*(namespace|[ug]id map|loopback|mount proc).*")
        ? ALLOW_IT
        : "Check that it is not setuid, and that sandboxRuntimePaths has /bin/sh and its libraries.";
  }

  private static UdfException.Builder refusal(Bubblewrap bubblewrap, String what) {
    return UdfException.builder(
        UdfException.Kind.ENVIRONMENT,
        "There is no sandbox, since bubblewrap (" + bubblewrap.program() + ") " + what);
  }
}
