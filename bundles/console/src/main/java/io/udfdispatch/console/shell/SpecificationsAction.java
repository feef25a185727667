package io.udfdispatch.console.shell;

import io.udfdispatch.api.DispatcherManager;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.console.host.Host;
import io.udfdispatch.console.view.Overview;
import io.udfdispatch.console.view.Specifications;
import io.udfdispatch.support.shell.Arguments;
import io.udfdispatch.support.shell.Manual;
import io.udfdispatch.support.shell.RefusedException;
import io.udfdispatch.support.text.Table;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.felix.service.command.Descriptor;

/** {@code udf:specifications}. */
record SpecificationsAction(Host host) implements Action {
  private static final String SUMMARY =
      "Lists the named specifications, their faults, and their dispatchers.";
  private static final String SYNTAX = "";

  @Descriptor(SUMMARY)
  public void specifications(@Descriptor(SYNTAX + Manual.MORE) String... words) {
    invoke(words);
  }

  @Override
  public Manual manual() {
    return new Manual(
        "specifications",
        SUMMARY,
        SYNTAX,
        Set.of(),
        """
        Each is a file NAME.json in the folder of the setting specificationDirectory.
        A stale one has a fault, and its last valid version stays in use.
        """);
  }

  @Override
  public void run(Arguments arguments, Consumer<String> out) {
    arguments.operands(0, 0);
    if (host.catalog().isEmpty()) {
      throw new RefusedException(Host.NO_PROTOCOL);
    }
    DispatcherManager manager = Action.manager(host);
    List<Specifications.Named> files = Specifications.of(host).files();
    Table<Specifications.Named> table =
        new Table<>(files)
            .words("Name", Specifications.Named::name)
            .words("State", SpecificationsAction::state)
            .words(
                "Dispatcher",
                file -> file.inUse().map(known -> chosen(manager, known)).orElse("-"));
    out.accept(
        table.renderOr(
            "There are none. Put NAME.json in the folder of the setting specificationDirectory."));
    files.stream()
        .flatMap(file -> file.complaint().stream())
        .forEach(complaint -> out.accept("\n" + complaint));
  }

  private static String state(Specifications.Named file) {
    return file.fault().isEmpty() ? "valid" : file.inUse().isPresent() ? "stale" : "invalid";
  }

  private static String chosen(DispatcherManager manager, WorkerSpecification specification) {
    return manager.explain(specification).chosen().map(Overview::label).orElse("(none)");
  }
}
