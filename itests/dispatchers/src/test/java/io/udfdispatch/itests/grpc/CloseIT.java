package io.udfdispatch.itests.grpc;

import static io.udfdispatch.itests.grpc.Scripts.SILENCE;
import static io.udfdispatch.itests.grpc.Scripts.udf;
import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.api.WorkerSession;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.embedded.Platform;
import io.udfdispatch.fixtures.Background;
import io.udfdispatch.itests.grpc.worker.ScriptedWorker;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Closing a platform at awkward moments. All is gone when close returns, not some time later. */
class CloseIT {
  private static final Duration GRACE = Duration.ofSeconds(5);

  @RegisterExtension final Rig rig = new Rig();

  private Platform platform;

  @BeforeEach
  void startPlatform() {
    platform = Platform.start();
  }

  @AfterEach
  void closePlatform() {
    platform.close();
  }

  @Test
  void closeWaitsOutTheGraceOfAWorkerThatIgnoresSigtermEvenIfInterrupted() {
    WorkerSession session =
        open(rig.worker(ScriptedWorker.STUBBORN).gracefulTerminationTimeout(GRACE));
    long start = System.nanoTime();
    session.close();
    rig.awaitNote("signal SIGTERM");

    Thread.currentThread().interrupt();
    platform.close();

    assertThat(Thread.interrupted()).isTrue();
    assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThanOrEqualTo(GRACE);
    rig.assertNothingLeft();
  }

  @Test
  void sessionsMayCloseWhileThePlatformDoes() {
    List<WorkerSession> sessions = Stream.generate(() -> open(rig.worker())).limit(3).toList();
    Background<?> reader = Background.call(() -> sessions.get(0).pull(SILENCE)).awaitBlocked();
    List<Background<Boolean>> closers =
        sessions.stream().skip(1).map(session -> Background.run(session::close)).toList();

    platform.close();

    rig.assertNothingLeft();
    closers.forEach(Background::get);
    assertThat(reader.failure(UdfException.class).kind()).isEqualTo(Kind.UNAVAILABLE);
    assertThat(rig.received()).filteredOn("CANCEL"::equals).hasSize(3);
  }

  @Test
  void closeDuringAStartMakesItFail() {
    Background<?> start = Background.call(() -> open(rig.shell("sleep 300")));
    Rig.eventually(() -> assertThat(rig.pids()).isNotEmpty());

    platform.close();

    rig.assertNothingLeft();
    assertThat(start.failure(UdfException.class).kind()).isEqualTo(Kind.UNAVAILABLE);
  }

  @Test
  void everyThreadIsANamedDaemonThatEnds() {
    Set<Thread> before = Thread.getAllStackTraces().keySet();
    try (WorkerSession session = open(rig.worker())) {
      session.initData();
      List<Thread> started = threadsBeyond(before);
      assertThat(started).allMatch(each -> each.isDaemon() && each.getName().startsWith("udf-"));
      assertThat(started).anyMatch(each -> each.getName().matches("udf-grpc-\\d+"));
    }
    platform.close();

    assertThat(threadsBeyond(before)).isEmpty();
  }

  /** The JDK keeps its process reapers for a while. */
  private static List<Thread> threadsBeyond(Set<Thread> known) {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(each -> !known.contains(each) && !each.getName().startsWith("process reaper"))
        .toList();
  }

  private WorkerSession open(WorkerSpecification.Builder worker) {
    return platform.manager().open(worker.build(), WorkerScope.DEFAULT, udf("init sink").build());
  }
}
