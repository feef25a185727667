package io.udfdispatch.supervisor.environment;

import io.udfdispatch.api.Command;
import io.udfdispatch.api.WorkerSpecification;
import java.util.Optional;

/** An environment's commands. Specifications with equal commands share one environment. */
record EnvironmentCommands(
    Optional<Command> verification, Optional<Command> installation, Optional<Command> cleanup) {

  static EnvironmentCommands of(WorkerSpecification specification) {
    return new EnvironmentCommands(
        specification.verification(), specification.installation(), specification.cleanup());
  }

  boolean isEmpty() {
    return installation.isEmpty() && cleanup.isEmpty();
  }
}
