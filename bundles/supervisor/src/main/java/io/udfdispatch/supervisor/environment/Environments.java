package io.udfdispatch.supervisor.environment;

import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.support.Threads;
import io.udfdispatch.support.Timer;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** A host's environments. Dispatchers whose specifications have equal commands share one. */
public final class Environments {
  private final CommandRunner runner;
  private final Threads threads;
  private final Timer timer;
  private final Map<EnvironmentCommands, Environment> environments = new HashMap<>();

  public Environments(CommandRunner runner, Threads threads, Timer timer) {
    this.timer = timer;
    this.runner = runner;
    this.threads = threads;
  }

  /** Runs nothing yet. The caller must {@linkplain Environment#release release} the result. */
  public synchronized Environment acquire(WorkerSpecification specification) {
    environments.values().removeIf(Environment::canBeForgotten);
    Environment environment =
        environments.computeIfAbsent(
            EnvironmentCommands.of(specification),
            commands -> new Environment(commands, runner, threads, timer));
    environment.addUser();
    return environment;
  }

  /** Cleans up those that are kept for a successor. Completes when their clean-ups have ended. */
  public synchronized CompletableFuture<?> cleanUpUnused() {
    return CompletableFuture.allOf(
        environments.values().stream()
            .map(Environment::cleanUpIfUnused)
            .toArray(CompletableFuture<?>[]::new));
  }
}
