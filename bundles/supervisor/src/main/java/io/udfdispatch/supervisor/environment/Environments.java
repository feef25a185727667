package io.udfdispatch.supervisor.environment;

import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.support.Threads;
import io.udfdispatch.support.Timer;
import io.udfdispatch.support.Timer.Timeout;
import java.time.Duration;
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
  private final Timer timer;
  private final Map<EnvironmentCommands, Shared> inUse = new HashMap<>();
  private final Map<EnvironmentCommands, CompletableFuture<?>> cleaningUp =
      new ConcurrentHashMap<>();

  /**
   * Kept after the last user has gone. Otherwise each client with a scope of its own would repeat
   * the failed installation.
   */
  private final Map<EnvironmentCommands, Environment.Failure> failed = new HashMap<>();

  public Environments(CommandRunner runner, Threads threads, Timer timer) {
    this.timer = timer;
    this.runner = runner;
    this.threads = threads;
  }

  private static final class Shared {
    final Environment environment;
    int users;

    /** Runs while the environment has no user, but is kept for the dispatcher that takes over. */
    Timeout unusedTimeout = Timeout.NONE;

    Shared(Environment environment) {
      this.environment = environment;
    }
  }

  /** Runs nothing yet. */
  public synchronized Use use(WorkerSpecification specification) {
    EnvironmentCommands commands = EnvironmentCommands.of(specification);
    CompletableFuture<?> predecessor = cleaningUp.getOrDefault(commands, NOTHING);
    Shared shared =
        inUse.computeIfAbsent(
            commands,
            key ->
                new Shared(new Environment(key, runner, threads, predecessor, failed.remove(key))));
    shared.users++;
    shared.unusedTimeout.cancel();
    return new Use(commands, shared);
  }

  private synchronized CompletableFuture<?> release(
      EnvironmentCommands commands, Shared shared, Duration keep) {
    if (--shared.users > 0) {
      return NOTHING;
    }
    if (keep.isZero() || commands.isEmpty()) {
      return retire(commands, shared);
    }
    shared.unusedTimeout = timer.schedule(keep, () -> retireIfUnused(commands, shared));
    return NOTHING;
  }

  private synchronized void retireIfUnused(EnvironmentCommands commands, Shared shared) {
    if (shared.users == 0 && shared.equals(inUse.get(commands))) {
      shared.unusedTimeout.cancel();
      var unused = retire(commands, shared);
    }
  }

  /** Cleans up those that are kept for a successor. Completes when no clean-up runs any more. */
  public synchronized CompletableFuture<?> retireUnused() {
    Map.copyOf(inUse).forEach(this::retireIfUnused);
    return CompletableFuture.allOf(cleaningUp.values().toArray(CompletableFuture<?>[]::new));
  }

  private CompletableFuture<?> retire(EnvironmentCommands commands, Shared shared) {
    inUse.remove(commands);
    shared.environment.failure().ifPresent(failure -> failed.put(commands, failure));
    failed.values().removeIf(failure -> failure.retryTime().compareTo(runner.now()) <= 0);
    CompletableFuture<?> cleanUp = shared.environment.retire();
    cleaningUp.put(commands, cleanUp);
    return cleanUp.thenRun(() -> cleaningUp.remove(commands, cleanUp));
  }

  /** One dispatcher's use of an environment. */
  public final class Use {
    private final EnvironmentCommands commands;
    private final Shared shared;

    private Use(EnvironmentCommands commands, Shared shared) {
      this.commands = commands;
      this.shared = shared;
    }

    public Environment environment() {
      return shared.environment;
    }

    /**
     * Call once, when the workers are gone. For the last user, completes after the clean-up.
     *
     * @param keep if not zero, the clean-up waits this long for a new user, and is not waited for
     */
    public CompletableFuture<?> release(Duration keep) {
      return Environments.this.release(commands, shared, keep);
    }
  }
}
