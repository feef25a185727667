package io.udfdispatch.console.shell;

import static java.util.stream.Collectors.joining;

import io.udfdispatch.api.PoolStatus;
import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.console.activity.Failure;
import io.udfdispatch.console.activity.FailureLog;
import io.udfdispatch.console.host.Host;
import io.udfdispatch.console.text.Scopes;
import io.udfdispatch.console.view.Overview;
import io.udfdispatch.console.view.Specifications;
import io.udfdispatch.support.Words;
import io.udfdispatch.support.shell.Arguments;
import io.udfdispatch.support.shell.Manual;
import io.udfdispatch.support.text.Text;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.felix.service.command.Descriptor;

/** {@code udf:logs}. */
record LogsAction(Host host, FailureLog log) implements Action {
  private static final String SUMMARY = "Shows workers' last output, and recent failures.";
  private static final String SYNTAX = "[WORKER | SCOPE | --default] [--failures N]";

  private static final String FAILURES = "--failures";
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss", Locale.ROOT);

  @Descriptor(SUMMARY)
  public void logs(@Descriptor(SYNTAX + Manual.MORE) String... words) {
    invoke(words);
  }

  @Override
  public Manual manual() {
    return new Manual(
        "logs",
        SUMMARY,
        SYNTAX,
        Set.of(ScopeArgument.DEFAULT, FAILURES + "="),
        """
        Shows the last lines of each live worker that has printed any, and then the
        latest failures, with the newest last. A worker's id or a scope narrows both.

          --failures N   how many failures to show; 10 by default, and 50 are kept
        """);
  }

  @Override
  public void run(Arguments arguments, Consumer<String> out) {
    Optional<WorkerScope> named = ScopeArgument.of(arguments);
    long most = arguments.value(FAILURES).map(text -> arguments.number(FAILURES, text)).orElse(10L);
    // Failures are worth reading while the manager is down.
    if (host.manager().isEmpty()) {
      out.accept(Host.NO_MANAGER);
    }
    List<Overview.ListedWorker> workers =
        Overview.listWorkers(host.snapshotOrEmpty()).stream()
            .filter(
                listed ->
                    named.isEmpty()
                        ? !listed.worker().lastOutput().isBlank()
                        : concerns(named.get(), listed.worker()))
            .toList();
    List<FailureLog.Entry> failures =
        new ArrayList<>(
            log.entries().stream()
                .filter(entry -> named.isEmpty() || concerns(named.get(), entry.failure()))
                .limit(most)
                .toList());
    Collections.reverse(failures);
    Specifications names = Specifications.of(host);
    String all =
        Stream.concat(
                workers.stream().map(listed -> describe(listed, names)),
                failures.stream().map(entry -> describe(entry, names)))
            .collect(joining("\n"));
    out.accept(
        all.isEmpty()
            ? named
                .map(
                    scope ->
                        "No live worker and no recent failure belongs to "
                            + Scopes.name(scope)
                            + ". See udf:workers.")
                .orElse("No live worker has printed anything, and there are no failures to show.")
            : all);
  }

  private static boolean concerns(WorkerScope named, PoolStatus.Worker worker) {
    return worker.id().equals(named.name())
        || worker.scope().filter(scope -> ScopeArgument.means(named, scope)).isPresent();
  }

  private static boolean concerns(WorkerScope named, Failure failure) {
    return failure.scope().equals(Scopes.name(named))
        || failure.scope().equals(named.name())
        || failure.subject().equals(FailureLog.subjectOf(named.name()));
  }

  private static String describe(Overview.ListedWorker listed, Specifications names) {
    WorkerSpecification specification = listed.dispatcher().specification();
    String output = Failure.output(specification, listed.worker().lastOutput());
    return "Worker %s of %s, scope %s, %s\n%s"
        .formatted(
            Text.line(listed.worker().id()),
            names.label(specification),
            listed.scope(),
            Text.word(listed.worker().state()),
            output.isEmpty() ? "  It has printed nothing.\n" : quote(output));
  }

  private static String describe(FailureLog.Entry entry, Specifications names) {
    Failure failure = entry.failure();
    return "%s %s: %s on %s, scope %s%s\n  %s\n%s%s"
        .formatted(
            TIME.format(entry.latest().atZone(ZoneId.systemDefault())),
            failure.kind(),
            failure.subject(),
            names.label(failure.specification()),
            failure.scope(),
            entry.times() > 1 ? ", " + Words.count(entry.times(), "time") : "",
            failure.summary(),
            quote(failure.traceback()),
            failure.lastOutput().isEmpty() ? "" : "  Last output:\n" + quote(failure.lastOutput()));
  }

  /** The bar keeps a worker's lines from passing for the console's. */
  private static String quote(String lines) {
    return lines.lines().map(line -> "  | " + line + "\n").collect(joining());
  }
}
