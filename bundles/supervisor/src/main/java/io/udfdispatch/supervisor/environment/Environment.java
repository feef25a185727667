package io.udfdispatch.supervisor.environment;

import io.udfdispatch.api.Command;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.support.Threads;
import io.udfdispatch.support.Words;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An environment, from its first user to its clean-up. Its commands never overlap: each waits for
 * the one before it, and the first waits for any clean-up of an earlier use that is still running.
 */
public final class Environment {
  private static final Logger LOG = LoggerFactory.getLogger(Environment.class);

  /** A failed installation, and when it may be tried again. */
  record Failure(UdfException reason, Duration retryTime) {}

  private final EnvironmentCommands commands;
  private final CommandRunner runner;
  private final Executor newThread;
  private final CompletableFuture<?> predecessor;
  private final CompletableFuture<@Nullable Void> abandoned = new CompletableFuture<>();
  private @Nullable CompletableFuture<?> attempt;
  private @Nullable Failure failure;
  private int installations;
  private boolean needsVerification;

  Environment(
      EnvironmentCommands commands,
      CommandRunner runner,
      Threads threads,
      CompletableFuture<?> predecessor,
      @Nullable Failure inherited) {
    failure = inherited;
    this.commands = commands;
    this.runner = runner;
    this.newThread = task -> threads.start("environment", task);
    this.predecessor = predecessor;
  }

  /**
   * Completes when workers may start, or fails with a {@link UdfException}. Callers share the
   * attempt that is running or has succeeded. After a failure they get that failure for a while,
   * and then a new attempt begins.
   */
  public synchronized CompletableFuture<?> prepare() {
    if (failure != null) {
      Duration left = failure.retryTime().minus(runner.now());
      if (left.compareTo(Duration.ZERO) > 0) {
        String note =
            " That was an earlier attempt; the next may begin in %s (installationRetryMillis).";
        String summary = failure.reason().summary() + note.formatted(Words.duration(left));
        return CompletableFuture.failedFuture(
            failure.reason().toBuilder().summary(summary).build());
      }
    }
    if (attempt == null
        || failure != null
        || needsVerification
        || attempt.isCompletedExceptionally()) {
      failure = null;
      needsVerification = false;
      CompletableFuture<?> before =
          attempt == null ? predecessor : attempt.handle((result, thrown) -> true);
      attempt = before.thenRunAsync(this::install, newThread);
    }
    return attempt;
  }

  /** Makes the next {@link #prepare} run the verification again, if there is one. */
  public synchronized void verifyAgain() {
    needsVerification |= commands.verification().isPresent() && attempt != null && attempt.isDone();
  }

  /** Whether it is prepared, and needs no new verification. */
  public synchronized boolean isPrepared() {
    return attempt != null
        && attempt.isDone()
        && !attempt.isCompletedExceptionally()
        && !needsVerification;
  }

  /** How often it has been installed. */
  public synchronized int installations() {
    return installations;
  }

  synchronized Optional<Failure> failure() {
    return Optional.ofNullable(failure);
  }

  private void install() {
    boolean verified =
        commands
            .verification()
            .filter(command -> run("verification", command).isEmpty())
            .isPresent();
    if (!verified) {
      commands
          .installation()
          .flatMap(command -> run("installation", command))
          .ifPresent(this::fail);
      synchronized (this) {
        installations++;
      }
    }
  }

  /** A shortage on the host says nothing about the environment, so it ends only this attempt. */
  private Optional<UdfException> run(String role, Command command) {
    Optional<UdfException> failed = runner.run(role, command, abandoned);
    if (failed.isPresent() && failed.get().isRetryable()) {
      throw failed.get();
    }
    return failed;
  }

  private synchronized void fail(UdfException reason) {
    failure = new Failure(reason, runner.retryTime());
    throw reason;
  }

  /** Stops an installation under way, then cleans up. The result never fails. */
  synchronized CompletableFuture<?> retire() {
    abandoned.complete(null);
    if (attempt == null) {
      return predecessor;
    }
    return attempt
        .handleAsync((result, thrown) -> cleanUp(), newThread)
        .handle((result, thrown) -> true);
  }

  private boolean cleanUp() {
    Optional<UdfException> failed =
        commands
            .cleanup()
            .flatMap(command -> runner.run("clean-up", command, new CompletableFuture<>()));
    failed.ifPresent(problem -> LOG.warn("{}", problem.getMessage()));
    return failed.isEmpty();
  }
}
