package io.udfdispatch.manager;

import static io.udfdispatch.fixtures.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.api.Command;
import io.udfdispatch.api.Outcome;
import io.udfdispatch.api.Udf;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.api.WorkerSession;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.fixtures.Activity;
import io.udfdispatch.fixtures.Background;
import io.udfdispatch.fixtures.ManualTimer;
import io.udfdispatch.manager.fakes.FakeDispatcher;
import io.udfdispatch.manager.fakes.FakeFactory;
import io.udfdispatch.manager.session.SessionLimits;
import io.udfdispatch.support.Threads;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/**
 * A manager with one fake factory and a manual clock. Each test must leave it able to stop clean.
 */
abstract class ManagerRig {
  static final Duration IDLE = Duration.ofMinutes(5);
  static final Duration DRAIN = Duration.ofSeconds(30);
  static final Udf UDF = Udf.builder("test", new byte[] {1}).name("f").build();
  static final WorkerScope ALICE = WorkerScope.named("alice");
  static final WorkerScope BOB = WorkerScope.named("bob");

  final ManualTimer timer = new ManualTimer();
  final Threads threads = new Threads("test");
  final Activity activity = new Activity();
  final Manager manager = new Manager(settings(IDLE), activity, threads, timer);
  final FakeFactory factory = new FakeFactory("fake");

  /** Otherwise a garbage collection would cancel the sessions that a test does not keep. */
  private final Queue<WorkerSession> opened = new ConcurrentLinkedQueue<>();

  static ManagerSettings settings(Duration idleTime) {
    return new ManagerSettings(
        idleTime,
        2,
        DRAIN,
        new SessionLimits(
            1000, 1000, 100, 10, Duration.ofSeconds(2), Optional.empty(), Duration.ZERO));
  }

  static WorkerSpecification specification(String program) {
    return WorkerSpecification.builder().runner(Command.of(program)).build();
  }

  @BeforeEach
  void install() {
    manager.add(factory.installed);
  }

  @AfterEach
  void stopClean() {
    Background.run(manager::stop).get();
    assertThat(threads.awaitEnd(Duration.ofSeconds(30))).isEmpty();
    assertThat(timer.pending()).isEmpty();
    assertThat(factory.dispatchers)
        .allSatisfy(
            dispatcher -> {
              assertThat(dispatcher.closes).hasValue(1);
              assertThat(dispatcher.closedWithOpenStreams).isFalse();
            });
  }

  WorkerSession open(String program) {
    return open(program, WorkerScope.DEFAULT);
  }

  WorkerSession open(String program, WorkerScope scope) {
    WorkerSession session = manager.open(specification(program), scope, UDF);
    opened.add(session);
    return session;
  }

  static UdfException failureOf(WorkerSession session) {
    return session.outcome().flatMap(Outcome::failure).orElseThrow();
  }

  static void awaitClosed(FakeDispatcher dispatcher) {
    await().until(() -> dispatcher.closes.get() == 1);
  }

  /** The programs whose dispatchers are open. */
  List<String> live() {
    return manager.snapshot().dispatchers().stream()
        .map(each -> each.specification().runner().orElseThrow().toString())
        .toList();
  }
}
