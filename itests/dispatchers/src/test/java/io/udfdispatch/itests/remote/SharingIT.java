package io.udfdispatch.itests.remote;

import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.api.WorkerSession;
import io.udfdispatch.api.WorkerSpecification;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Who may use a worker beside whom. */
class SharingIT extends OnPlatform {
  private ServingWorker worker;

  @BeforeEach
  void startWorker() throws IOException {
    worker = serve();
  }

  private WorkerSpecification.Builder brief() {
    return worker.specification().property("remote.waitMillis", "500");
  }

  private void assertKeptOut(WorkerSpecification.Builder workers) {
    // The first failure of a new dispatcher could be that it has not connected yet.
    eventually(
        () ->
            assertFails(Kind.LIMIT, true, () -> open(workers, B, ECHO))
                .contains("in the scope b, because another scope", "remote.shared=true"));
  }

  @Test
  void secondScopeIsRefusedUntilTheFirstIsReleased() {
    var workers = worker.specification().property("remote.waitMillis", "3600000");
    assertThat(run(workers, A, ECHO)).containsExactly(7L);

    assertFails(Kind.LIMIT, true, () -> open(workers, B, ECHO)).contains("another scope");

    platform.manager().release(A);
    assertThat(run(workers, B, ECHO)).containsExactly(7L);
  }

  @Test
  void nextScopeMayFollowAReleaseAtOnceEvenOneThatCancelsASession() {
    for (int round = 0; round < 10; round++) {
      WorkerScope scope = WorkerScope.named("tenant " + round);
      WorkerSession session = open(worker.specification(), scope, ECHO);
      if (round % 2 == 0) {
        assertThat(finish(session)).containsExactly(7L);
      }
      platform.manager().release(scope);
    }
  }

  @Test
  void anotherSpecificationOfTheSameWorkerIsNoWayRound() {
    assertThat(run(worker.specification(), A, ECHO)).containsExactly(7L);
    String alias = "alias.test:" + portOf(worker.address());

    assertKeptOut(brief().property("remote.addresses", alias));
    assertKeptOut(brief().property("remote.shared", "true"));

    assertThat(run(at(alias, alias, worker.address()), A, ECHO)).containsExactly(7L);
  }

  @Test
  void scopesThatAreWillingToShareRunTogetherAndKeepOutOneThatIsNot() {
    var shared = worker.specification().property("remote.shared", "true");
    List<WorkerSession> sessions =
        IntStream.range(0, 20)
            .mapToObj(n -> open(shared, WorkerScope.named("t" + n), ECHO))
            .toList();

    assertKeptOut(brief());

    assertThat(sessions).allSatisfy(session -> assertThat(finish(session)).containsExactly(7L));
  }

  @Test
  void sessionsTakeTurnsOnAWorkerThatRunsOneAtATime() {
    var patient =
        worker.specification().supportsConcurrentUdfs(false).property("remote.waitMillis", "60000");
    WorkerSession first = open(patient, A, ECHO);
    var second = CompletableFuture.supplyAsync(() -> run(patient, A, ECHO), THREADS);

    eventually(
        () ->
            assertFails(
                    Kind.TIMEOUT, true, () -> open(brief().supportsConcurrentUdfs(false), A, ECHO))
                .contains("did not get its turn", "supportsConcurrentUdfs"));
    assertThat(second).isNotDone();

    assertThat(finish(first)).containsExactly(7L);
    assertThat(second.join()).containsExactly(7L);
  }
}
