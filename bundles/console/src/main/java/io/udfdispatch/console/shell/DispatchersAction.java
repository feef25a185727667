package io.udfdispatch.console.shell;

import io.udfdispatch.console.host.Host;
import io.udfdispatch.console.view.Overview;
import io.udfdispatch.support.shell.Arguments;
import io.udfdispatch.support.shell.Manual;
import io.udfdispatch.support.text.Table;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.felix.service.command.Descriptor;

/** {@code udf:dispatchers}. */
record DispatchersAction(Host host) implements Action {
  private static final String SUMMARY =
      "Lists the dispatchers, their versions, and what is draining.";
  private static final String SYNTAX = "";

  @Descriptor(SUMMARY)
  public void dispatchers(@Descriptor(SYNTAX + Manual.MORE) String... words) {
    invoke(words);
  }

  @Override
  public Manual manual() {
    return new Manual(
        "dispatchers",
        SUMMARY,
        SYNTAX,
        Set.of(),
        """
        A version is serving if it takes sessions for some specification, draining if
        it only finishes those that it has, and unused if it has no specification at
        present.
        """);
  }

  @Override
  public void run(Arguments arguments, Consumer<String> out) {
    arguments.operands(0, 0);
    Overview overview = Action.overview(host);
    out.accept(overview.dispatchers().renderOr("No dispatcher is installed."));
    Table<?> draining = overview.draining();
    if (!draining.isEmpty()) {
      out.accept("\nDraining:\n" + draining.render());
    }
  }
}
