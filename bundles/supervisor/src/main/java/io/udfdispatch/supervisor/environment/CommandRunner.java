package io.udfdispatch.supervisor.environment;

import io.udfdispatch.api.Command;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.supervisor.process.ChildProcess;
import io.udfdispatch.supervisor.process.ExitStatus;
import io.udfdispatch.supervisor.process.Launcher;
import io.udfdispatch.supervisor.process.Race;
import io.udfdispatch.support.Shortages;
import io.udfdispatch.support.Threads;
import io.udfdispatch.support.Timer;
import io.udfdispatch.support.Words;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs an environment command to its end, on the calling thread. */
public final class CommandRunner {
  private static final Logger OUTPUT = LoggerFactory.getLogger("io.udfdispatch.environment.output");
  private static final Duration GRACE = Duration.ofSeconds(5);

  private final Launcher launcher;
  private final Threads threads;
  private final Timer timer;
  private final Supplier<EnvironmentLimits> limits;

  public CommandRunner(
      Launcher launcher, Threads threads, Timer timer, Supplier<EnvironmentLimits> limits) {
    this.launcher = launcher;
    this.threads = threads;
    this.timer = timer;
    this.limits = limits;
  }

  /** When a command that has just failed may be run again, on the timer's clock. */
  Duration retryTime() {
    return timer.now().plus(limits.get().retryAfter());
  }

  /**
   * Returns the failure, unless the command exited with 0. It is retryable if the command was not
   * to blame.
   */
  Optional<UdfException> run(String role, Command command, CompletableFuture<?> abandoned) {
    String subject = "The environment's " + role + " (" + command + ") ";
    if (abandoned.isDone()) {
      return Optional.of(failure(subject + "is no longer needed.").build());
    }
    Optional<String> shortage = Shortages.ofDescriptors();
    if (shortage.isPresent()) {
      return Optional.of(
          failure(subject + "cannot start. " + shortage.get()).retryable(true).build());
    }
    ChildProcess process;
    try {
      process =
          launcher.launch(
              command,
              limits.get().launchOptions(),
              Launcher.Stdio.LOGGED,
              role,
              threads,
              line -> OUTPUT.info("[{}] {}", role, line));
    } catch (IOException e) {
      return Optional.of(failure(subject + "cannot start: " + e.getMessage()).cause(e).build());
    }
    Duration limit = limits.get().commandTimeout();
    ExitStatus status;
    try {
      Race.await(timer, limit, process.exit(), abandoned);
      status = process.exit().getNow(null);
    } finally {
      process.stop(GRACE);
    }
    if (status != null && status.code() == 0) {
      return Optional.empty();
    }
    UdfException.Builder failure =
        status != null
            ? status.addTo(failure(subject + status + "."))
            : failure(subject + (abandoned.isDone() ? "was abandoned." : timedOut(limit)));
    return Optional.of(failure.lastOutput(process.lastOutput(0)).build());
  }

  private static String timedOut(Duration limit) {
    return "timed out after %s. If it is only slow, raise environmentCommandTimeoutMillis."
        .formatted(Words.duration(limit));
  }

  private static UdfException.Builder failure(String summary) {
    return UdfException.builder(Kind.ENVIRONMENT, summary);
  }
}
