package io.udfdispatch.console.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import java.io.IOException;
import java.net.InetAddress;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Checks each request's host, method and token, and answers it by its exact path. */
public final class Router implements HttpHandler {
  private static final Logger LOG = LoggerFactory.getLogger(Router.class);

  private static final String NEEDS_TOKEN =
      """
      This page needs a token, and that changes when the console restarts.
      The shell command udf:page gives the address with the token, and so does the line Ready of udf container.
      /health and /metrics need none.""";

  /** With Trusted Types and no policy, the browser itself refuses to make markup of a string. */
  private static final Map<String, String> HEADERS =
      Map.of(
          "Content-Security-Policy",
          "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'",
          "X-Content-Type-Options",
          "nosniff",
          "Cross-Origin-Resource-Policy",
          "same-origin",
          "Referrer-Policy",
          "no-referrer",
          "Cache-Control",
          "no-store",
          "Allow",
          "GET, HEAD",
          "Connection",
          "close");

  private final HostNames hostNames;
  private final AccessTokens tokens;
  private final Map<String, Route> routes;

  public Router(HostNames hostNames, AccessTokens tokens, Map<String, Route> routes) {
    this.hostNames = hostNames;
    this.tokens = tokens;
    this.routes = Map.copyOf(routes);
  }

  @Override
  public void handle(HttpExchange exchange) throws IOException {
    try (exchange) {
      Response response = answer(exchange);
      byte[] body = response.body().getBytes(UTF_8);
      Headers headers = exchange.getResponseHeaders();
      HEADERS.forEach(headers::set);
      headers.set("Content-Type", response.contentType());
      if (exchange.getRequestMethod().equals("HEAD")) {
        headers.set("Content-Length", Integer.toString(body.length));
        exchange.sendResponseHeaders(response.status(), -1);
      } else {
        exchange.sendResponseHeaders(response.status(), body.length);
        exchange.getResponseBody().write(body);
      }
    }
  }

  private Response answer(HttpExchange exchange) {
    if (!isForUs(exchange)) {
      return Response.text(
          403,
          "The console does not answer to that host name. Add it to the setting consoleHostNames.");
    }
    if (!Set.of("GET", "HEAD").contains(exchange.getRequestMethod())) {
      return Response.text(405, "The console is read-only. Use GET or HEAD.");
    }
    String path = exchange.getRequestURI().getRawPath();
    Route route = routes.get(path);
    if (route == null) {
      return Response.text(404, "There is no such page. Try /, /metrics or /health.");
    }
    if (route.needsToken() && !tokens.accept(exchange)) {
      exchange.getResponseHeaders().set("WWW-Authenticate", "Bearer");
      return Response.text(401, NEEDS_TOKEN);
    }
    try {
      return route.answer().get();
    } catch (RuntimeException e) {
      LOG.warn("The console could not answer for {}.", path, e);
      return Response.text(
          500, "The console could not answer. The container's log has the reason.");
    }
  }

  private boolean isForUs(HttpExchange exchange) {
    List<String> hosts = exchange.getRequestHeaders().getOrDefault("Host", List.of());
    InetAddress local = exchange.getLocalAddress().getAddress();
    return hosts.size() == 1
        && Stream.concat(
                hosts.stream(), Stream.ofNullable(exchange.getRequestURI().getRawAuthority()))
            .allMatch(authority -> hostNames.accept(authority, local));
  }
}
