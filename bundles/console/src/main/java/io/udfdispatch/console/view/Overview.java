package io.udfdispatch.console.view;

import io.udfdispatch.api.DispatcherInfo;
import io.udfdispatch.api.FactoryInfo;
import io.udfdispatch.api.PoolStatus;
import io.udfdispatch.api.Snapshot;
import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.console.text.Amounts;
import io.udfdispatch.console.text.Scopes;
import io.udfdispatch.support.text.Table;
import io.udfdispatch.support.text.Text;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** One snapshot, as tables. Not thread-safe. */
public final class Overview {
  /** A worker, with its dispatcher. */
  public record ListedWorker(Snapshot.Dispatcher dispatcher, PoolStatus.Worker worker) {
    public String scope() {
      return worker.scope().map(Scopes::name).orElse("(spare)");
    }

    String pid() {
      return worker.pid().isPresent() ? Long.toString(worker.pid().getAsLong()) : "-";
    }
  }

  /** One scope's share of one dispatcher. */
  private static final class Pool {
    final Optional<WorkerScope> scope;
    final DispatcherInfo dispatcher;
    int workers;
    int running;
    int waiting;
    long bytes;
    String problem = "";

    Pool(Optional<WorkerScope> scope, DispatcherInfo dispatcher) {
      this.scope = scope;
      this.dispatcher = dispatcher;
    }
  }

  private final Snapshot snapshot;
  private final Specifications names;

  public Overview(Snapshot snapshot, Specifications names) {
    this.snapshot = snapshot;
    this.names = names;
  }

  /** Such as "process 1.0.0". */
  public static String label(FactoryInfo factory) {
    return Text.line(factory.name() + " " + factory.version());
  }

  public static List<ListedWorker> listWorkers(Snapshot snapshot) {
    return snapshot.dispatchers().stream()
        .flatMap(
            dispatcher ->
                workersOf(dispatcher).stream().map(worker -> new ListedWorker(dispatcher, worker)))
        .toList();
  }

  private static List<PoolStatus.Worker> workersOf(Snapshot.Dispatcher dispatcher) {
    return dispatcher.pool().map(PoolStatus::workers).orElse(List.of());
  }

  /** Each version that is installed, or has been removed and still drains. */
  public Table<?> dispatchers() {
    Map<String, FactoryInfo> versions = new TreeMap<>();
    Stream.concat(
            snapshot.factories().stream(),
            snapshot.dispatchers().stream().map(DispatcherInfo::factory))
        .forEach(factory -> versions.put(label(factory), factory));
    return new Table<>(List.copyOf(versions.values()))
        .words("Dispatcher", FactoryInfo::name)
        .words("Version", FactoryInfo::version)
        .words("State", factory -> state(dispatchersOf(factory)))
        .amount("Specifications", factory -> dispatchersOf(factory).size())
        .amount("Sessions", factory -> sessionsOf(factory).count())
        .amount("Workers", factory -> countWorkers(dispatchersOf(factory)));
  }

  private List<Snapshot.Dispatcher> dispatchersOf(FactoryInfo factory) {
    return snapshot.dispatchers().stream().filter(each -> isOf(factory, each)).toList();
  }

  private static int countWorkers(List<Snapshot.Dispatcher> dispatchers) {
    return dispatchers.stream().mapToInt(each -> workersOf(each).size()).sum();
  }

  private static boolean isOf(FactoryInfo factory, DispatcherInfo dispatcher) {
    return factory.name().equals(dispatcher.factory().name())
        && factory.version().equals(dispatcher.factory().version());
  }

  private static String state(List<Snapshot.Dispatcher> live) {
    if (live.isEmpty()) {
      return "unused";
    }
    return live.stream().allMatch(Snapshot.Dispatcher::isDraining) ? "draining" : "serving";
  }

  private Stream<Snapshot.Session> sessionsOf(FactoryInfo factory) {
    return snapshot.sessions().stream().filter(session -> isOf(factory, session.dispatcher()));
  }

  /** The oldest first. */
  private Stream<Snapshot.Session> sessionsOf(Snapshot.Dispatcher dispatcher) {
    return sessionsOf(dispatcher.factory())
        .filter(session -> session.dispatcher().specification().equals(dispatcher.specification()));
  }

  /** The dispatchers that only finish their sessions. */
  public Table<?> draining() {
    return new Table<>(snapshot.dispatchers().stream().filter(each -> each.isDraining()).toList())
        .words("Dispatcher", each -> label(each.factory()))
        .words("Specification", each -> names.label(each.specification()))
        .amount("Sessions", each -> sessionsOf(each).count())
        .amount(
            "Oldest",
            each ->
                sessionsOf(each).findFirst().map(oldest -> Amounts.age(oldest.age())).orElse("-"))
        .amount("Workers", each -> workersOf(each).size());
  }

  /** A row for each scope of each dispatcher. Those with failures come first, then the busiest. */
  public Table<?> pools() {
    Comparator<Pool> urgency =
        Comparator.comparing((Pool pool) -> pool.problem.isEmpty())
            .thenComparing(pool -> pool.waiting == 0)
            .thenComparingInt(pool -> -pool.running);
    return new Table<>(sumUpPools().stream().sorted(urgency).toList())
        .words("Scope", pool -> pool.scope.map(Scopes::name).orElse("(no scope)"))
        .words("Specification", pool -> names.label(pool.dispatcher.specification()))
        .words("Dispatcher", pool -> label(pool.dispatcher.factory()))
        .amount("Workers", pool -> pool.workers)
        .amount("Running", pool -> pool.running)
        .amount("Waiting", pool -> pool.waiting)
        .amount("Memory", pool -> pool.workers == 0 ? "-" : Amounts.bytes(pool.bytes))
        .words("Trouble", pool -> pool.problem);
  }

  private Collection<Pool> sumUpPools() {
    Map<List<Object>, Pool> pools = new LinkedHashMap<>();
    BiFunction<Optional<WorkerScope>, DispatcherInfo, Pool> find =
        (scope, dispatcher) ->
            pools.computeIfAbsent(
                List.of(scope, label(dispatcher.factory()), dispatcher.specification()),
                unused -> new Pool(scope, dispatcher));
    for (ListedWorker listed : listWorkers(snapshot)) {
      Pool pool = find.apply(listed.worker().scope(), listed.dispatcher());
      pool.workers++;
      pool.bytes += listed.worker().residentBytes();
    }
    for (Snapshot.Session session : snapshot.sessions()) {
      Pool pool = find.apply(Optional.of(session.scope()), session.dispatcher());
      pool.waiting += session.isWaiting() ? 1 : 0;
      pool.running += session.isWaiting() ? 0 : 1;
    }
    for (Snapshot.Dispatcher dispatcher : snapshot.dispatchers()) {
      for (PoolStatus.BackOff run : dispatcher.pool().map(PoolStatus::backOffs).orElse(List.of())) {
        find.apply(run.scope(), dispatcher).problem =
            run.failures() == 1 ? "1 failure" : run.failures() + " failures in a row";
      }
    }
    return pools.values();
  }

  public Table<?> workers(Predicate<ListedWorker> wanted) {
    return new Table<>(listWorkers(snapshot).stream().filter(wanted).toList())
        .words("Id", each -> each.worker().id())
        .amount("Pid", ListedWorker::pid)
        .words("State", each -> Text.word(each.worker().state()))
        .words("Scope", ListedWorker::scope)
        .words("Specification", each -> names.label(each.dispatcher().specification()))
        .words("Dispatcher", each -> label(each.dispatcher().factory()))
        .amount("Sessions", each -> each.worker().sessions())
        .amount("Uses", each -> each.worker().uses())
        .amount("Age", each -> Amounts.age(each.worker().age()))
        .amount("Memory", each -> Amounts.bytes(each.worker().residentBytes()));
  }

  public Table<?> sessions(Predicate<Snapshot.Session> wanted) {
    return new Table<>(snapshot.sessions().stream().filter(wanted).toList())
        .amount("Id", Snapshot.Session::id)
        .words("State", session -> session.isWaiting() ? "waiting" : "running")
        .words("Scope", session -> Scopes.name(session.scope()))
        .words("Function", session -> Text.start(session.function(), 60))
        .words("Specification", session -> names.label(session.dispatcher().specification()))
        .words("Dispatcher", session -> label(session.dispatcher().factory()))
        .amount("Age", session -> Amounts.age(session.age()))
        .amount("In", session -> Amounts.bytes(session.traffic().inputBytes()))
        .amount("Out", session -> Amounts.bytes(session.traffic().outputBytes()));
  }
}
