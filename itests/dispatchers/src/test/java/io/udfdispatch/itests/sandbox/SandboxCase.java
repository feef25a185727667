package io.udfdispatch.itests.sandbox;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.udfdispatch.api.DispatcherManager;
import io.udfdispatch.api.PoolStatus;
import io.udfdispatch.api.Udf;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.api.WorkerSession;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.embedded.Platform;
import io.udfdispatch.fixtures.Census;
import io.udfdispatch.fixtures.Numbers;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;

/** A test with a platform of its own, which must leave no process or thread behind. */
@Tag("bubblewrap")
abstract class SandboxCase {
  @TempDir Path folder;
  final Platform.Builder settings = Platform.builder();
  private Platform platform;

  @AfterEach
  void stopClean() {
    stop();
    assertThat(Census.processes()).isEmpty();
    assertThat(Census.threads()).isEmpty();
  }

  void stop() {
    if (platform != null) {
      platform.close();
    }
  }

  /** Starts the platform on first use. */
  DispatcherManager manager() {
    if (platform == null) {
      platform = settings.start();
    }
    return platform.manager();
  }

  void run(WorkerSpecification.Builder worker, Udf.Builder function) {
    run(manager(), worker, function);
  }

  /** Runs a function on one batch, and insists that it returns one. */
  static void run(
      DispatcherManager manager, WorkerSpecification.Builder worker, Udf.Builder function) {
    try (WorkerSession session =
        manager.open(worker.build(), WorkerScope.DEFAULT, function.build())) {
      Numbers input = new Numbers(7, 1, 1);
      assertThat(session.pull(input)).isPresent();
      assertThat(session.pull(input)).isEmpty();
    }
  }

  UdfException failure(WorkerSpecification.Builder worker, Udf.Builder function) {
    return assertThatExceptionOfType(UdfException.class)
        .isThrownBy(() -> run(worker, function))
        .actual();
  }

  List<PoolStatus.Worker> workers() {
    return manager().snapshot().dispatchers().stream()
        .flatMap(dispatcher -> dispatcher.pool().stream())
        .flatMap(pool -> pool.workers().stream())
        .toList();
  }

  /** The bwrap that the host started for its only worker. */
  ProcessHandle bubblewrap() {
    assertThat(workers()).hasSize(1);
    return ProcessHandle.of(workers().get(0).pid().orElseThrow()).orElseThrow();
  }
}
