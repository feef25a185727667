package io.udfdispatch.supervisor.environment;

import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.support.Threads;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Counts each environment's users across all dispatchers, so that one dispatcher's clean-up never
 * removes what another's workers run on.
 */
public final class Environments {
  private static final CompletableFuture<?> NOTHING = CompletableFuture.completedFuture(null);

  private final CommandRunner runner;
  private final Threads threads;
  private final Map<Recipe, Shared> inUse = new HashMap<>();
  private final Map<Recipe, CompletableFuture<?>> cleaningUp = new ConcurrentHashMap<>();

  /** Kept past the last user, or each client with a scope of its own would try again. */
  private final Map<Recipe, Environment.Failure> failed = new HashMap<>();

  public Environments(CommandRunner runner, Threads threads) {
    this.runner = runner;
    this.threads = threads;
  }

  private static final class Shared {
    final Environment environment;
    int users;

    Shared(Environment environment) {
      this.environment = environment;
    }
  }

  /** Runs nothing yet. */
  public synchronized Use use(WorkerSpecification specification) {
    Recipe recipe = Recipe.of(specification);
    CompletableFuture<?> predecessor = cleaningUp.getOrDefault(recipe, NOTHING);
    Shared shared =
        inUse.computeIfAbsent(
            recipe,
            key ->
                new Shared(new Environment(key, runner, threads, predecessor, failed.remove(key))));
    shared.users++;
    return new Use(recipe, shared);
  }

  private synchronized CompletableFuture<?> release(Recipe recipe, Shared shared) {
    if (--shared.users > 0) {
      return NOTHING;
    }
    inUse.remove(recipe);
    shared.environment.failure().ifPresent(failure -> failed.put(recipe, failure));
    failed.values().removeIf(failure -> failure.retryTime().compareTo(runner.now()) <= 0);
    CompletableFuture<?> cleanUp = shared.environment.retire();
    cleaningUp.put(recipe, cleanUp);
    return cleanUp.thenRun(() -> cleaningUp.remove(recipe, cleanUp));
  }

  /** One dispatcher's use of an environment. */
  public final class Use {
    private final Recipe recipe;
    private final Shared shared;

    private Use(Recipe recipe, Shared shared) {
      this.recipe = recipe;
      this.shared = shared;
    }

    /** Completes when workers may start, or fails with a {@link UdfException}. */
    public CompletableFuture<?> prepare() {
      return shared.environment.prepare();
    }

    /** Says that a worker failed to start, as it would if the environment had been deleted. */
    public void doubt() {
      shared.environment.doubt();
    }

    /** Whether it is prepared, and not in doubt. */
    public boolean isSound() {
      return shared.environment.isSound();
    }

    /** How often it has been installed. */
    public int installations() {
      return shared.environment.installations();
    }

    /** Call once, when the workers are gone. For the last user, completes after the clean-up. */
    public CompletableFuture<?> release() {
      return Environments.this.release(recipe, shared);
    }
  }
}
