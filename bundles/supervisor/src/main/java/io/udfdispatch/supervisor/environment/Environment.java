package io.udfdispatch.supervisor.environment;

import io.udfdispatch.api.UdfException;
import io.udfdispatch.support.Threads;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One life of an environment, from its first user to its clean-up. Its commands never overlap: each
 * step waits for the one before it, and the first for the clean-up of the life before.
 */
final class Environment {
  private static final Logger LOG = LoggerFactory.getLogger(Environment.class);

  private final Recipe recipe;
  private final CommandRunner runner;
  private final Executor newThread;
  private final CompletableFuture<?> predecessor;
  private final CompletableFuture<@Nullable Void> abandoned = new CompletableFuture<>();
  private @Nullable CompletableFuture<?> attempt;

  Environment(
      Recipe recipe, CommandRunner runner, Threads threads, CompletableFuture<?> predecessor) {
    this.recipe = recipe;
    this.runner = runner;
    this.newThread = task -> threads.start("environment", task);
    this.predecessor = predecessor;
  }

  /** Callers share the attempt under way, or the one that succeeded. A failed one is made anew. */
  synchronized CompletableFuture<?> prepare() {
    if (attempt == null || attempt.isCompletedExceptionally()) {
      attempt = predecessor.thenRunAsync(this::install, newThread);
    }
    return attempt;
  }

  private void install() {
    boolean verified =
        recipe
            .verification()
            .filter(command -> runner.run("verification", command, abandoned).isEmpty())
            .isPresent();
    if (!verified) {
      recipe
          .installation()
          .flatMap(command -> runner.run("installation", command, abandoned))
          .ifPresent(
              failure -> {
                throw failure;
              });
    }
  }

  /** Stops an installation under way, then cleans up. The result never fails. */
  synchronized CompletableFuture<?> retire() {
    abandoned.complete(null);
    if (attempt == null) {
      return predecessor;
    }
    return attempt
        .handleAsync((result, failure) -> cleanUp(), newThread)
        .handle((result, failure) -> true);
  }

  private boolean cleanUp() {
    Optional<UdfException> failure =
        recipe
            .cleanup()
            .flatMap(command -> runner.run("clean-up", command, new CompletableFuture<>()));
    failure.ifPresent(problem -> LOG.warn("{}", problem.getMessage()));
    return failure.isEmpty();
  }
}
