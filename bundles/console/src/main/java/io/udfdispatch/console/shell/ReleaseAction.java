package io.udfdispatch.console.shell;

import io.udfdispatch.api.DispatcherManager;
import io.udfdispatch.api.Snapshot;
import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.console.host.Host;
import io.udfdispatch.console.text.Scopes;
import io.udfdispatch.console.view.Overview;
import io.udfdispatch.support.Words;
import io.udfdispatch.support.shell.Arguments;
import io.udfdispatch.support.shell.Manual;
import io.udfdispatch.support.shell.RefusedException;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.felix.service.command.Descriptor;

/** {@code udf:release}. */
record ReleaseAction(Host host) implements Action {
  private static final String SUMMARY = "Cancels a scope's sessions, and ends its workers.";
  private static final String SYNTAX = "SCOPE | --default";

  @Descriptor(SUMMARY)
  public void release(@Descriptor(SYNTAX + Manual.MORE) String... words) {
    invoke(words);
  }

  @Override
  public Manual manual() {
    return new Manual(
        "release",
        SUMMARY,
        SYNTAX,
        Set.of(ScopeArgument.DEFAULT),
        """
        Give the scope's name in full or as the tables show it, in single quotes if it
        is not a plain word. The scope may be used again at once, and then gets new
        workers.
        """);
  }

  @Override
  public void run(Arguments arguments, Consumer<String> out) {
    WorkerScope named =
        ScopeArgument.of(arguments).orElseThrow(() -> arguments.misuse("Name the scope."));
    DispatcherManager manager = Action.manager(host);
    Snapshot snapshot = manager.snapshot();
    List<WorkerScope> sessions = snapshot.sessions().stream().map(Snapshot.Session::scope).toList();
    List<WorkerScope> workers =
        Overview.listWorkers(snapshot).stream()
            .flatMap(listed -> listed.worker().scope().stream())
            .toList();
    WorkerScope scope = choose(named, Stream.concat(sessions.stream(), workers.stream()));
    // Even one that shows nothing may hold a remote worker.
    manager.release(scope);
    out.accept(
        "Released the scope %s, which had %s and %s."
            .formatted(
                Scopes.name(scope),
                Words.count(Collections.frequency(sessions, scope), "session"),
                Words.count(Collections.frequency(workers, scope), "worker")));
  }

  private static WorkerScope choose(WorkerScope named, Stream<WorkerScope> known) {
    List<WorkerScope> meant =
        known.filter(scope -> ScopeArgument.means(named, scope)).distinct().toList();
    if (meant.isEmpty() || meant.contains(named)) {
      return named;
    }
    if (meant.size() > 1) {
      throw new RefusedException("Several scopes are shown like that. Give the name in full.");
    }
    return meant.get(0);
  }
}
