package io.udfdispatch.setup;

import io.udfdispatch.api.DispatcherManager;
import io.udfdispatch.api.Selection;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.api.WorkerSpecification.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** What holds for both the Java and the Python worker. */
public final class OwnWorkers {
  /** A worker that starts cold on a busy machine can take longer than the default. */
  public static final Duration COLD_START = Duration.ofSeconds(30);

  private OwnWorkers() {}

  /**
   * The worker, pinned to a dispatcher. A pin is never overridden, since it may be the sandbox.
   *
   * @param conflict makes what is thrown, from the name of another dispatcher that is pinned
   *     already
   */
  public static WorkerSpecification pinnedTo(
      String dispatcher, WorkerSpecification worker, Function<String, RuntimeException> conflict) {
    String pinned = worker.properties().getOrDefault(WorkerSpecification.DISPATCHER, dispatcher);
    if (!pinned.equals(dispatcher)) {
      throw conflict.apply(pinned);
    }
    return worker.toBuilder().property(WorkerSpecification.DISPATCHER, dispatcher).build();
  }

  /** Our workers speak every transport. This gives the worker on each, the fastest first. */
  public static List<WorkerSpecification> onEachTransport(WorkerSpecification worker) {
    return List.of(
        worker.toBuilder().property(WorkerSpecification.TRANSPORT, "stdio").build(),
        worker.toBuilder().connection(Connection.UNIX_DOMAIN_SOCKET).build(),
        worker.toBuilder().connection(Connection.TCP).build());
  }

  /**
   * The first that a dispatcher can serve at once, or else the first for which one is expected
   * back. If there is none, the very first, so that its session fails with the reasons.
   */
  public static WorkerSpecification firstAccepted(
      List<WorkerSpecification> choices, DispatcherManager manager) {
    List<WorkerSpecification> later = new ArrayList<>();
    for (WorkerSpecification choice : choices) {
      Selection selection = manager.explain(choice);
      if (selection.isBeingReplaced()) {
        later.add(choice);
      } else if (selection.chosen().isPresent()) {
        return choice;
      }
    }
    return (later.isEmpty() ? choices : later).get(0);
  }
}
