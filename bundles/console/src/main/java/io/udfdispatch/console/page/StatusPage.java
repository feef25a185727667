package io.udfdispatch.console.page;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.gson.Gson;
import io.udfdispatch.api.Snapshot;
import io.udfdispatch.console.activity.Failure;
import io.udfdispatch.console.activity.FailureLog;
import io.udfdispatch.console.host.Host;
import io.udfdispatch.console.http.Response;
import io.udfdispatch.console.http.Route;
import io.udfdispatch.console.metrics.Metrics;
import io.udfdispatch.console.metrics.Throughput;
import io.udfdispatch.console.view.Health;
import io.udfdispatch.console.view.Overview;
import io.udfdispatch.console.view.Specifications;
import io.udfdispatch.support.text.Table;
import io.udfdispatch.support.text.Text;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The page's files, and the state that its script fetches. No markup is made here. */
public final class StatusPage {
  private static final int MOST_ROWS = 50;
  private static final int MOST_FAILURES = 20;

  // These records are the JSON. The types in status.js mirror them.
  record Rows(List<Table.Column> columns, List<List<String>> rows, int leftOut) {
    static Rows of(Table<?> table) {
      List<List<String>> all = table.rows();
      List<List<String>> shown = all.stream().limit(MOST_ROWS).toList();
      return new Rows(table.columns(), shown, all.size() - shown.size());
    }
  }

  record Figures(
      long running, long waiting, long workers, long residentBytes, long finished, long failed) {}

  record Incident(
      long id,
      long atMillis,
      long times,
      String kind,
      String scope,
      String subject,
      String specification,
      String summary,
      String traceback,
      String lastOutput) {}

  record Status(
      List<String> complaints,
      List<String> warnings,
      Figures figures,
      List<Throughput.Point> throughput,
      Rows dispatchers,
      Rows draining,
      Rows functions,
      Rows pools,
      List<Incident> failures) {}

  private final Gson gson = new Gson();
  private final Host host;
  private final Health health;
  private final FailureLog failures;
  private final Throughput throughput;
  private final Metrics metrics;

  public StatusPage(
      Host host, Health health, FailureLog failures, Throughput throughput, Metrics metrics) {
    this.host = host;
    this.health = health;
    this.failures = failures;
    this.throughput = throughput;
    this.metrics = metrics;
  }

  public Map<String, Route> routes() {
    return Map.of(
        "/", Route.withToken(file("index.html", "text/html")),
        "/status.css", Route.open(file("status.css", "text/css")),
        "/status.js", Route.open(file("status.js", "text/javascript")),
        "/icon.svg", Route.open(file("icon.svg", "image/svg+xml")),
        "/status.json",
            Route.withToken(() -> new Response(200, "application/json", gson.toJson(status()))));
  }

  private static Supplier<Response> file(String name, String type) {
    try (InputStream content = requireNonNull(StatusPage.class.getResourceAsStream(name), name)) {
      Response response =
          new Response(200, type + "; charset=utf-8", new String(content.readAllBytes(), UTF_8));
      return () -> response;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Status status() {
    Snapshot snapshot = host.snapshotOrEmpty();
    Specifications names = Specifications.of(host);
    Overview overview = new Overview(snapshot, names);
    return new Status(
        health.complaints(names),
        warnings(names),
        figures(snapshot),
        throughput.points(),
        Rows.of(overview.dispatchers()),
        Rows.of(overview.draining()),
        Rows.of(metrics.functions()),
        Rows.of(overview.pools()),
        failures.entries().stream()
            .limit(MOST_FAILURES)
            .map(entry -> incident(entry, names))
            .toList());
  }

  private List<String> warnings(Specifications names) {
    return Stream.of(
            health.scopeTroubles(names).stream(),
            host.configurables().stream().flatMap(owner -> owner.refusals().stream()),
            names.files().stream().flatMap(file -> file.complaint().stream()))
        .flatMap(Function.identity())
        .limit(MOST_ROWS)
        .map(warning -> Text.start(warning, 1200))
        .toList();
  }

  private Figures figures(Snapshot snapshot) {
    long waiting = snapshot.sessions().stream().filter(Snapshot.Session::isWaiting).count();
    List<Overview.ListedWorker> workers = Overview.listWorkers(snapshot);
    Metrics.Totals totals = metrics.totals();
    return new Figures(
        snapshot.sessions().size() - waiting,
        waiting,
        workers.size(),
        workers.stream().mapToLong(listed -> listed.worker().residentBytes()).sum(),
        totals.finished(),
        totals.failed());
  }

  private static Incident incident(FailureLog.Entry entry, Specifications names) {
    Failure failure = entry.failure();
    return new Incident(
        entry.id(),
        entry.latest().toEpochMilli(),
        entry.times(),
        failure.kind().name(),
        failure.scope(),
        failure.subject(),
        names.label(failure.specification()),
        failure.summary(),
        failure.traceback(),
        failure.lastOutput());
  }
}
