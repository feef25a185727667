package io.udfdispatch.console;

import io.udfdispatch.console.http.Response;
import io.udfdispatch.console.http.Route;
import io.udfdispatch.console.metrics.Metrics;
import io.udfdispatch.console.page.StatusPage;
import io.udfdispatch.console.view.Health;
import java.util.HashMap;
import java.util.Map;

/** All that the server offers. */
final class Routes {
  private Routes() {}

  static Map<String, Route> of(StatusPage page, Metrics metrics, Health health) {
    Map<String, Route> routes = new HashMap<>(page.routes());
    routes.put(
        "/metrics", Route.open(() -> new Response(200, Metrics.CONTENT_TYPE, metrics.scrape())));
    routes.put("/health", Route.open(() -> verdict(health)));
    return routes;
  }

  private static Response verdict(Health health) {
    return health
        .publicComplaint()
        .map(complaint -> Response.text(503, complaint))
        .orElse(Response.text(200, "ok"));
  }
}
