package io.udfdispatch.supervisor.pool;

import static java.util.Comparator.comparing;
import static java.util.Comparator.reverseOrder;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.support.Words;
import io.udfdispatch.support.text.Text;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Describes which scopes use the most workers. Guarded by the scheduler's lock. */
final class UsageByScope {
  private static final int MOST_LISTED = 3;
  private static final int LONGEST_NAME = 100;

  private final Map<WorkerScope, List<PooledWorker>> inUse;

  UsageByScope(List<PooledWorker> workers) {
    inUse =
        workers.stream()
            .filter(PooledWorker::isInUse)
            .collect(
                groupingBy(worker -> worker.scope().orElseThrow(), LinkedHashMap::new, toList()));
  }

  static String name(WorkerScope scope) {
    return Text.start(scope.toString(), LONGEST_NAME);
  }

  /** A sentence, with a space before it, that names the scopes. Empty if no worker is in use. */
  String forOperator() {
    return describe(scope -> true);
  }

  /**
   * Like {@link #forOperator}, for an error that goes to a scope. A named scope may be a tenant,
   * who must not learn the names of others. It gets the id of a worker instead, which the operator
   * can look up.
   */
  String forCaller(WorkerScope caller) {
    return describe(scope -> scope.equals(caller) || caller.equals(WorkerScope.DEFAULT));
  }

  private String describe(Predicate<WorkerScope> mayBeNamed) {
    if (inUse.isEmpty()) {
      return "";
    }
    String largest =
        inUse.entrySet().stream()
            .sorted(comparing(held -> held.getValue().size(), reverseOrder()))
            .limit(MOST_LISTED)
            .map(
                held ->
                    held.getValue().size()
                        + (mayBeNamed.test(held.getKey())
                            ? " by the scope " + name(held.getKey())
                            : " by the scope of worker " + held.getValue().get(0).id()))
            .collect(joining(", "));
    int unlisted = inUse.size() - MOST_LISTED;
    String rest = unlisted > 0 ? ", and the rest by " + Words.count(unlisted, "other scope") : "";
    return " Workers in use: " + largest + rest + ".";
  }
}
