package io.udfdispatch.console.activity;

import io.udfdispatch.api.ActivityListener;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.console.text.Scopes;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** The latest failures, but for cancels. Repeats share a place, so they push nothing out. */
public final class FailureLog implements ActivityListener {
  static final int LIMIT = 50;

  /** A refusal counts those who wait, or the time until the next try, so no two read alike. */
  private static final Pattern NUMBER = Pattern.compile("\\d[\\d,]*");

  /**
   * A failure and its repeats.
   *
   * @param id stays the same when it is repeated
   * @param failure the latest of them
   */
  public record Entry(long id, Instant latest, long times, Failure failure) {}

  /** By what their repeats have in common, the oldest first. */
  private final Map<List<Object>, Entry> entries = new LinkedHashMap<>();

  private long lastId;

  /** The subject of a failure that no session was told of. */
  public static String subjectOf(String workerId) {
    return "worker " + workerId;
  }

  @Override
  public void sessionEnded(SessionEnd session) {
    session
        .failure()
        .filter(failure -> failure.kind() != Kind.CANCELLED)
        .map(
            failure ->
                Failure.of(
                    session.specification(),
                    Scopes.name(session.scope()),
                    session.function(),
                    failure))
        .ifPresent(failure -> add(failure, Optional.of(failure.subject())));
  }

  @Override
  public void workerEnded(WorkerEnd worker) {
    // Sessions that were told of it have it as their own failure.
    if (worker.sessions() == 0) {
      String scope = worker.scope().map(Scopes::name).orElse("(spare)");
      worker
          .failure()
          .map(
              failure -> Failure.of(worker.specification(), scope, subjectOf(worker.id()), failure))
          .ifPresent(failure -> add(failure, Optional.empty()));
    }
  }

  /** A worker's own failure has no function, and its successor's is a repeat. */
  private void add(Failure failure, Optional<String> function) {
    String wording = NUMBER.matcher(failure.summary()).replaceAll("0");
    put(
        List.of(failure.specification(), failure.scope(), function, failure.kind(), wording),
        failure);
  }

  private synchronized void put(List<Object> problem, Failure failure) {
    Entry earlier = entries.remove(problem);
    entries.put(
        problem,
        earlier == null
            ? new Entry(++lastId, Instant.now(), 1, failure)
            : new Entry(earlier.id(), Instant.now(), earlier.times() + 1, failure));
    if (entries.size() > LIMIT) {
      entries.remove(entries.keySet().iterator().next());
    }
  }

  /** The newest first. */
  public synchronized List<Entry> entries() {
    List<Entry> all = new ArrayList<>(entries.values());
    Collections.reverse(all);
    return List.copyOf(all);
  }
}
