package io.udfdispatch.console.shell;

import static java.util.stream.Collectors.joining;

import io.udfdispatch.api.DispatcherManager;
import io.udfdispatch.api.Selection;
import io.udfdispatch.api.SpecificationCatalog;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.console.host.Host;
import io.udfdispatch.console.text.Secrets;
import io.udfdispatch.console.view.Overview;
import io.udfdispatch.console.view.Specifications;
import io.udfdispatch.support.shell.Arguments;
import io.udfdispatch.support.shell.Manual;
import io.udfdispatch.support.shell.RefusedException;
import io.udfdispatch.support.text.ShownProperties;
import io.udfdispatch.support.text.Table;
import io.udfdispatch.support.text.Text;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.felix.service.command.Descriptor;

/** {@code udf:explain}. */
record ExplainAction(Host host) implements Action {
  private static final String SUMMARY = "Says which dispatcher a specification gets, and why.";
  private static final String SYNTAX = "NAME | FILE";

  @Descriptor(SUMMARY)
  public void explain(@Descriptor(SYNTAX + Manual.MORE) String... words) {
    invoke(words);
  }

  @Override
  public Manual manual() {
    return new Manual(
        "explain",
        SUMMARY,
        SYNTAX,
        Set.of(),
        """
        NAME is one of udf:specifications. Anything else that has a slash or ends in
        .json is a file on the host. Nothing is started.
        """);
  }

  @Override
  public void run(Arguments arguments, Consumer<String> out) {
    String subject = arguments.operands(1, 1).get(0);
    DispatcherManager manager = Action.manager(host);
    WorkerSpecification specification = find(subject, out);
    Selection selection = manager.explain(specification);
    out.accept(
        selection
            .chosen()
            .map(chosen -> Text.line(subject) + " gets " + Overview.label(chosen) + ".")
            .orElse("No dispatcher takes " + Text.line(subject) + "."));
    out.accept(
        ShownProperties.shown(specification.properties()).entrySet().stream()
            .map(property -> Text.start(property.toString(), 200))
            .collect(joining(", ", "Properties: ", "")));
    Table<Selection.Candidate> table =
        new Table<>(selection.candidates())
            .words("Dispatcher", each -> each.factory().name())
            .words("Version", each -> each.factory().version())
            .amount("Ranking", each -> each.factory().ranking())
            .words("Reason", each -> Secrets.hide(specification, each.reason()));
    out.accept("\n" + table.renderOr("No dispatcher is installed."));
  }

  private WorkerSpecification find(String subject, Consumer<String> out) {
    SpecificationCatalog catalog =
        host.catalog().orElseThrow(() -> new RefusedException(Host.NO_PROTOCOL));
    if ((subject.contains("/") || subject.endsWith(".json"))
        && !catalog.names().contains(subject)) {
      return host.reader()
          .orElseThrow(() -> new RefusedException(Host.NO_PROTOCOL))
          .read(HostFiles.regular(subject));
    }
    Specifications.Named named = Specifications.read(catalog, subject);
    WorkerSpecification specification =
        named.inUse().orElseThrow(() -> new RefusedException(named.complaint().orElseThrow()));
    named.complaint().ifPresent(out);
    return specification;
  }
}
