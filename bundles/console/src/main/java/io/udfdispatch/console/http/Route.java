package io.udfdispatch.console.http;

import java.util.function.Supplier;

/** What one path answers, and to whom. */
public record Route(boolean needsToken, Supplier<Response> answer) {
  /** For an answer that quotes nothing of a specification, a scope, a function or a worker. */
  public static Route open(Supplier<Response> answer) {
    return new Route(false, answer);
  }

  public static Route withToken(Supplier<Response> answer) {
    return new Route(true, answer);
  }
}
