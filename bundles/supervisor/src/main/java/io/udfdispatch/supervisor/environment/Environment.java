package io.udfdispatch.supervisor.environment;

import io.udfdispatch.api.Command;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.support.Threads;
import io.udfdispatch.support.Timer;
import io.udfdispatch.support.Timer.Timeout;
import io.udfdispatch.support.Words;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What workers run on. It counts its users across all dispatchers, so that one dispatcher's
 * clean-up never removes what another's workers need. Its commands never overlap: each waits for
 * the one before it. Thread-safe.
 */
public final class Environment {
  private static final Logger LOG = LoggerFactory.getLogger(Environment.class);
  private static final CompletableFuture<?> DONE = CompletableFuture.completedFuture(null);

  /** A failed installation, and when it may be tried again. */
  private record Failure(UdfException reason, Duration retryTime) {}

  private final EnvironmentCommands commands;
  private final CommandRunner runner;
  private final Executor newThread;
  private final Timer timer;

  /** Completes when the latest preparation or clean-up has ended. It never fails. */
  private CompletableFuture<?> lastStep = DONE;

  /** The latest preparation, or null if there has been none since the clean-up. */
  private @Nullable CompletableFuture<?> attempt;

  /** Outlasts the clean-up, or each client with a scope of its own would install again. */
  private @Nullable Failure failure;

  /** Runs while there is no user, but the environment is kept for a dispatcher that takes over. */
  private Timeout unusedTimeout = Timeout.NONE;

  private CompletableFuture<@Nullable Void> lastUserGone = new CompletableFuture<>();
  private int users;
  private int installations;
  private boolean needsVerification;

  Environment(EnvironmentCommands commands, CommandRunner runner, Threads threads, Timer timer) {
    this.commands = commands;
    this.runner = runner;
    this.newThread = task -> threads.start("environment", task);
    this.timer = timer;
  }

  synchronized void addUser() {
    users++;
    unusedTimeout.cancel();
  }

  /**
   * Completes when workers may start, or fails with a {@link UdfException}. Callers share the
   * attempt that is running or has succeeded. After a failure they get that failure for a while,
   * and then a new attempt begins.
   */
  public synchronized CompletableFuture<?> prepare() {
    if (failure != null) {
      Duration left = failure.retryTime().minus(timer.now());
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
      CompletableFuture<?> abandoned = lastUserGone;
      attempt = runNext(() -> install(abandoned));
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

  /**
   * Call once for each use, when its workers are gone. For the last user, the result completes
   * after the clean-up.
   *
   * @param keepFor if not zero, the clean-up waits this long for a new user, and is not waited for
   */
  public synchronized CompletableFuture<?> release(Duration keepFor) {
    if (--users > 0 || keepFor.isZero() || commands.isEmpty()) {
      return cleanUpIfUnused();
    }
    unusedTimeout =
        timer.schedule(
            keepFor,
            () -> {
              var unused = cleanUpIfUnused();
            });
    return DONE;
  }

  /** Stops an installation that is running, then cleans up. The result never fails. */
  synchronized CompletableFuture<?> cleanUpIfUnused() {
    if (users > 0) {
      return DONE;
    }
    unusedTimeout.cancel();
    if (attempt != null) {
      attempt = null;
      lastUserGone.complete(null);
      lastUserGone = new CompletableFuture<>();
      var unused = runNext(this::cleanUp);
    }
    return lastStep;
  }

  /** Whether a new instance would behave the same. */
  synchronized boolean canBeForgotten() {
    boolean refuses = failure != null && failure.retryTime().compareTo(timer.now()) > 0;
    return users == 0 && attempt == null && lastStep.isDone() && !refuses;
  }

  private CompletableFuture<?> runNext(Runnable step) {
    CompletableFuture<?> result = lastStep.thenRunAsync(step, newThread);
    lastStep = result.handle((nothing, thrown) -> true);
    return result;
  }

  private void install(CompletableFuture<?> abandoned) {
    if (commands
        .verification()
        .filter(command -> run("verification", command, abandoned).isEmpty())
        .isPresent()) {
      return;
    }
    Optional<UdfException> failed =
        commands.installation().flatMap(command -> run("installation", command, abandoned));
    synchronized (this) {
      if (failed.isEmpty()) {
        installations++;
        return;
      }
      // An installation that we stopped ourselves is not held against the next user.
      if (!abandoned.isDone()) {
        failure = new Failure(failed.get(), runner.retryTime());
      }
    }
    throw failed.get();
  }

  /** A shortage on the host says nothing about the environment, so it ends only this attempt. */
  private Optional<UdfException> run(String role, Command command, CompletableFuture<?> abandoned) {
    Optional<UdfException> failed = runner.run(role, command, abandoned);
    if (failed.isPresent() && failed.get().isRetryable()) {
      throw failed.get();
    }
    return failed;
  }

  private void cleanUp() {
    commands
        .cleanup()
        .flatMap(command -> runner.run("clean-up", command, new CompletableFuture<>()))
        .ifPresent(problem -> LOG.warn("{}", problem.getMessage()));
  }
}
