package io.udfdispatch.cli.run;

import io.udfdispatch.api.DispatcherInfo;
import io.udfdispatch.api.DispatcherManager;
import io.udfdispatch.api.InputSource;
import io.udfdispatch.api.Outcome;
import io.udfdispatch.api.Udf;
import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.api.WorkerSession;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.arrow.call.ArrowCall;
import io.udfdispatch.arrow.call.Loading;
import io.udfdispatch.cli.run.parallel.ParallelRun.Place;
import io.udfdispatch.validation.WorkerKeys;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Opens the sessions of one run, and adds up what they report. Thread-safe. */
final class Sessions {
  private final DispatcherManager manager;
  private final WorkerSpecification worker;
  private final Udf function;
  private final CallOptions options;
  private final Map<Integer, DispatcherInfo> dispatchers = new TreeMap<>();
  private final Map<String, BigInteger> counts = new TreeMap<>();
  private Optional<ByteBuffer> finishData = Optional.empty();

  /** The function has no schemas or offers yet. */
  Sessions(
      DispatcherManager manager, WorkerSpecification worker, Udf function, CallOptions options) {
    this.function = function;
    this.manager = manager;
    this.worker = worker;
    this.options = options;
  }

  /**
   * Has the first part's worker load the function, so that a fault shows at once.
   *
   * @param keepsAny false to leave the choice to the worker, which then only compiles a plain Java
   *     class. That one is promised a single thread, from its constructor to its end.
   */
  void preload(boolean keepsAny) {
    callNothing(Place.ALL, keepsAny ? WorkerKeys.ALWAYS : "");
  }

  /** Ends the function that a part's worker has kept. */
  void finish(Place place) {
    callNothing(place, WorkerKeys.NEVER);
  }

  private void callNothing(Place place, String keeping) {
    WorkerSession session = manager.open(worker, scopeOf(place), Loading.only(function, keeping));
    try {
      var unused = session.pull(InputSource.empty());
    } finally {
      end(session);
    }
  }

  /** A scope keeps its worker from one session to the next, and shares it with no other. */
  private static WorkerScope scopeOf(Place place) {
    return place.number() == 0 ? WorkerScope.DEFAULT : WorkerScope.named("part-" + place.number());
  }

  /** Returns once the function is loaded. Give the session to {@link #end}. */
  WorkerSession open(ArrowCall call, Place place, long tableRows) {
    Udf.Builder udf =
        call.udf().toBuilder()
            // The function ends with the run, so that the run can report a failure to close it.
            .sessionConf(
                WorkerKeys.KEEP_FUNCTION,
                options.rejects == null ? WorkerKeys.NEVER : WorkerKeys.UNTIL_FINISH)
            .sessionConf(WorkerKeys.SHARE, place.number() + "/" + place.count());
    if (options.groupBy.isEmpty()) {
      udf.sessionConf(WorkerKeys.ROWS, place.firstRow() + "/" + tableRows);
    }
    WorkerSession session = manager.open(worker, scopeOf(place), udf.build());
    try {
      options.checkAccepted(call.agreed(session));
    } catch (RuntimeException failure) {
      session.close();
      throw failure;
    }
    synchronized (this) {
      dispatchers.put(place.number(), session.dispatcher());
    }
    return session;
  }

  void end(WorkerSession session) {
    session.close();
    session.outcome().ifPresent(this::add);
  }

  private synchronized void add(Outcome outcome) {
    finishData = outcome.finishData();
    outcome
        .metrics()
        .forEach(
            (name, value) -> {
              if (!WorkerKeys.STANDARD_METRICS.contains(name) && value.matches("-?\\d{1,19}")) {
                counts.merge(name, new BigInteger(value), BigInteger::add);
              }
            });
  }

  /** One for each worker. */
  synchronized List<DispatcherInfo> dispatchers() {
    return List.copyOf(dispatchers.values());
  }

  /** The function's own, by name. */
  synchronized Map<String, BigInteger> counts() {
    return new TreeMap<>(counts);
  }

  /** Of the session that ended last. */
  synchronized Optional<ByteBuffer> finishData() {
    return finishData;
  }
}
