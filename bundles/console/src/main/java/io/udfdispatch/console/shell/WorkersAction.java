package io.udfdispatch.console.shell;

import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.console.host.Host;
import io.udfdispatch.console.text.Scopes;
import io.udfdispatch.console.view.Overview;
import io.udfdispatch.support.shell.Arguments;
import io.udfdispatch.support.shell.Manual;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.felix.service.command.Descriptor;

/** {@code udf:workers}. */
record WorkersAction(Host host) implements Action {
  private static final String SUMMARY = "Lists the worker processes.";
  private static final String SYNTAX = "[SCOPE | --default]";

  @Descriptor(SUMMARY)
  public void workers(@Descriptor(SYNTAX + Manual.MORE) String... words) {
    invoke(words);
  }

  @Override
  public Manual manual() {
    return new Manual(
        "workers",
        SUMMARY,
        SYNTAX,
        Set.of(ScopeArgument.DEFAULT),
        """
        Lists all of them, or those of one scope. SESSIONS is what a worker has now,
        and USES what it has had in all. MEMORY is resident, with its child processes.
        udf:logs takes the ID.
        """);
  }

  @Override
  public void run(Arguments arguments, Consumer<String> out) {
    Optional<WorkerScope> named = ScopeArgument.of(arguments);
    Predicate<Overview.ListedWorker> wanted =
        listed ->
            named.isEmpty()
                || listed
                    .worker()
                    .scope()
                    .filter(scope -> ScopeArgument.means(named.get(), scope))
                    .isPresent();
    out.accept(
        Action.overview(host)
            .workers(wanted)
            .renderOr(
                named
                    .map(scope -> "The scope " + Scopes.name(scope) + " has no workers.")
                    .orElse("There are no workers.")));
  }
}
