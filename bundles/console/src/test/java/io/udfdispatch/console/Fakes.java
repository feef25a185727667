package io.udfdispatch.console;

import io.udfdispatch.api.ActivityListener.Cause;
import io.udfdispatch.api.ActivityListener.SessionEnd;
import io.udfdispatch.api.ActivityListener.WorkerEnd;
import io.udfdispatch.api.Command;
import io.udfdispatch.api.DispatcherManager;
import io.udfdispatch.api.FactoryInfo;
import io.udfdispatch.api.PoolStatus;
import io.udfdispatch.api.Snapshot;
import io.udfdispatch.api.SpecificationCatalog;
import io.udfdispatch.api.SpecificationReader;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.console.host.Host;
import io.udfdispatch.spi.Configurable;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Supplier;

/** The API's values, as plain records. */
public final class Fakes {
  public static final FactoryInfo PROCESS = new Factory("process", "1.0.0", 0, "(worker=direct)");

  private Fakes() {}

  public record Factory(String name, String version, int ranking, String filter)
      implements FactoryInfo {}

  public record Ended(
      WorkerSpecification specification,
      WorkerScope scope,
      String function,
      Optional<FactoryInfo> factory,
      Duration waited,
      Duration duration,
      Optional<UdfException> failure,
      Map<String, String> metrics)
      implements SessionEnd {}

  public record Gone(
      String id,
      WorkerSpecification specification,
      Optional<WorkerScope> scope,
      Cause cause,
      Optional<UdfException> failure,
      int sessions)
      implements WorkerEnd {}

  public record Worker(
      String id,
      OptionalLong pid,
      Optional<WorkerScope> scope,
      PoolStatus.State state,
      int sessions,
      long uses,
      Duration age,
      long residentBytes,
      Map<String, String> metrics,
      String lastOutput)
      implements PoolStatus.Worker {}

  public record Pool(List<PoolStatus.Worker> workers, List<PoolStatus.BackOff> backOffs)
      implements PoolStatus {}

  public record Live(
      FactoryInfo factory,
      WorkerSpecification specification,
      String description,
      Optional<PoolStatus> pool,
      boolean isDraining)
      implements Snapshot.Dispatcher {}

  public record Bytes(long inputBytes, long outputBytes) implements Snapshot.Traffic {}

  public record State(
      List<FactoryInfo> factories,
      List<Snapshot.Dispatcher> dispatchers,
      List<Snapshot.Session> sessions,
      Map<String, Snapshot.Traffic> traffic)
      implements Snapshot {}

  /** A host that has nothing but snapshots and settings. */
  public record Snapshots(Supplier<Snapshot> source, List<Configurable> configurables)
      implements Host {
    public Snapshots(Supplier<Snapshot> source) {
      this(source, List.of());
    }

    @Override
    public Snapshot snapshotOrEmpty() {
      return source.get();
    }

    @Override
    public boolean isStopping() {
      return false;
    }

    @Override
    public Optional<DispatcherManager> manager() {
      return Optional.empty();
    }

    @Override
    public Optional<SpecificationCatalog> catalog() {
      return Optional.empty();
    }

    @Override
    public Optional<SpecificationReader> reader() {
      return Optional.empty();
    }
  }

  public static WorkerSpecification specification(String program) {
    return WorkerSpecification.builder().runner(Command.of(program)).build();
  }

  public static Ended finished(
      WorkerSpecification specification, String scope, Map<String, String> metrics) {
    return new Ended(
        specification,
        WorkerScope.named(scope),
        "f-" + scope,
        Optional.of(PROCESS),
        Duration.ofMillis(20),
        Duration.ofSeconds(2),
        Optional.empty(),
        metrics);
  }

  public static Ended failed(WorkerSpecification specification, UdfException failure) {
    return failed(specification, WorkerScope.DEFAULT, failure);
  }

  public static Ended failed(
      WorkerSpecification specification, WorkerScope scope, UdfException failure) {
    return new Ended(
        specification,
        scope,
        "f",
        Optional.of(PROCESS),
        Duration.ZERO,
        Duration.ZERO,
        Optional.of(failure),
        Map.of());
  }

  public static Ended failed(WorkerSpecification specification, Kind kind) {
    return failed(specification, UdfException.of(kind, "It failed."));
  }

  public static Gone died(WorkerSpecification specification, int sessions) {
    return new Gone(
        "0a1b2c3d",
        specification,
        Optional.empty(),
        Cause.EXITED,
        Optional.of(UdfException.of(Kind.WORKER_DIED, "It died.")),
        sessions);
  }

  public static PoolStatus.Worker worker(
      String scope, long residentBytes, Map<String, String> metrics) {
    return new Worker(
        "0a1b2c3d",
        OptionalLong.of(7),
        Optional.of(WorkerScope.named(scope)),
        PoolStatus.State.IDLE,
        0,
        1,
        Duration.ZERO,
        residentBytes,
        metrics,
        "");
  }

  public static Snapshot snapshot(List<PoolStatus.Worker> workers, long inputBytes) {
    return new State(
        List.of(PROCESS),
        List.of(
            new Live(
                PROCESS,
                specification("worker"),
                "",
                Optional.of(new Pool(workers, List.of())),
                false)),
        List.of(),
        Map.of("process", new Bytes(inputBytes, 0)));
  }
}
