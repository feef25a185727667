package io.udfdispatch.setup;

import static java.util.stream.Collectors.joining;

import io.udfdispatch.api.WorkerSpecification;
import java.nio.file.Path;
import java.util.stream.Stream;

/** How a specification asks for the sandbox. */
public final class Sandbox {
  public static final String NAME = "sandbox";

  private Sandbox() {}

  /** The worker, in a sandbox where it can read these paths. */
  public static WorkerSpecification withReadable(
      WorkerSpecification.Builder worker, Stream<Path> paths) {
    return worker
        .property(WorkerSpecification.DISPATCHER, NAME)
        .property("sandbox.paths", paths.map(Path::toString).distinct().collect(joining(":")))
        .build();
  }
}
