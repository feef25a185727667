package io.udfdispatch.console.activity;

import static io.udfdispatch.console.Fakes.died;
import static io.udfdispatch.console.Fakes.failed;
import static io.udfdispatch.console.Fakes.finished;
import static io.udfdispatch.console.Fakes.specification;
import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.fixtures.ManualTimer;
import java.time.Duration;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class FailureRunsTest {
  private static final WorkerSpecification BROKEN = specification("broken");

  private final ManualTimer timer = new ManualTimer();
  private final FailureRuns runs =
      new FailureRuns(timer, () -> new HealthRule(3, Duration.ofMinutes(1)));

  private int scopes;

  /** Each time in another scope. */
  private void fail(int times, Kind kind) {
    IntStream.range(0, times).forEach(unused -> fail(BROKEN, "scope" + ++scopes, kind));
  }

  private void fail(WorkerSpecification specification, String scope, Kind kind) {
    runs.sessionEnded(
        failed(specification, WorkerScope.named(scope), UdfException.of(kind, "It failed.")));
  }

  @ParameterizedTest
  @EnumSource(names = {"WORKER", "WORKER_DIED", "TRANSPORT", "PROTOCOL"})
  void whatOneScopesFunctionsCanCauseIsThatScopesTroubleUntilItIsServed(Kind kind) {
    IntStream.range(0, 9).forEach(unused -> fail(BROKEN, "a", kind));
    assertThat(runs.bad()).isEmpty();
    runs.sessionEnded(finished(BROKEN, "b", Map.of()));
    assertThat(runs.scopesInTrouble())
        .containsExactly(
            new FailureRuns.ScopeRun(
                WorkerScope.named("a"), new FailureRuns.Run(BROKEN, 9, "It failed.")));
    runs.sessionEnded(finished(BROKEN, "a", Map.of()));
    assertThat(runs.scopesInTrouble()).isEmpty();
  }

  @Test
  void oneScopeIsEnoughToShowThatWorkersCannotStartOrBeReached() {
    WorkerSpecification remote = WorkerSpecification.builder().property("worker", "remote").build();
    for (int round = 0; round < 3; round++) {
      fail(BROKEN, "a", Kind.WORKER_START);
      fail(remote, "a", Kind.TRANSPORT);
    }
    assertThat(runs.bad()).hasSize(2);
  }

  @Test
  void remembersOnlySoManyScopes() {
    for (int index = 0; index < 3 * 2 * ScopeRuns.LIMIT; index++) {
      fail(BROKEN, "scope" + index / 3, Kind.WORKER);
    }
    assertThat(runs.scopesInTrouble()).hasSize(ScopeRuns.LIMIT);
  }

  @ParameterizedTest
  @EnumSource(
      names = {
        "ENVIRONMENT",
        "WORKER_START",
        "WORKER",
        "WORKER_DIED",
        "TRANSPORT",
        "PROTOCOL",
        "DISPATCHER"
      })
  void aRunOfTheWorkersFaultsIsBad(Kind kind) {
    fail(2, kind);
    assertThat(runs.bad()).isEmpty();
    fail(1, kind);
    assertThat(runs.bad()).containsExactly(new FailureRuns.Run(BROKEN, 3, "It failed."));
  }

  @ParameterizedTest
  @EnumSource(
      names = {
        "CANCELLED",
        "INPUT",
        "TIMEOUT",
        "LIMIT",
        "UNAVAILABLE",
        "NO_DISPATCHER",
        "INVALID_SPECIFICATION"
      })
  void otherEndsNeitherLengthenNorBreakARun(Kind kind) {
    fail(2, Kind.WORKER);
    fail(5, kind);
    assertThat(runs.bad()).isEmpty();
    fail(1, Kind.WORKER);
    assertThat(runs.bad()).hasSize(1);
  }

  @Test
  void aSessionThatAWorkerServedEndsTheRunEvenIfItsFunctionThrew() {
    fail(3, Kind.WORKER);
    runs.sessionEnded(finished(BROKEN, "a", Map.of()));
    assertThat(runs.bad()).isEmpty();
    fail(3, Kind.WORKER);
    fail(5, Kind.FUNCTION);
    fail(2, Kind.WORKER);
    assertThat(runs.bad()).isEmpty();
  }

  @Test
  void aDeathCountsOnceHoweverManySessionsHearOfIt() {
    runs.workerStarted(BROKEN, Duration.ZERO);
    fail(8, Kind.WORKER_DIED);
    assertThat(runs.bad()).isEmpty();
    runs.workerEnded(died(BROKEN, 8));
    runs.workerEnded(died(BROKEN, 0));
    assertThat(runs.bad()).isEmpty();
    runs.workerEnded(died(BROKEN, 0));
    assertThat(runs.bad()).containsExactly(new FailureRuns.Run(BROKEN, 3, "It died."));
  }

  @Test
  void aFirstFailedStartCountsOnceToo() {
    fail(2, Kind.WORKER_START);
    runs.workerEnded(died(BROKEN, 2));
    fail(9, Kind.WORKER_START);
    assertThat(runs.bad()).isEmpty();
  }

  @Test
  void aRunCountsOnlyWhileItsLatestFailureIsRecent() {
    fail(3, Kind.WORKER);
    timer.advance(Duration.ofSeconds(59));
    assertThat(runs.bad()).hasSize(1);
    timer.advance(Duration.ofSeconds(1));
    assertThat(runs.bad()).isEmpty();
    fail(1, Kind.WORKER);
    assertThat(runs.bad()).extracting(FailureRuns.Run::failures).containsExactly(4L);
  }

  @Test
  void noNumberOfOtherSpecificationsHidesABrokenOne() {
    fail(3, Kind.WORKER);
    for (int index = 0; index < 4 * FailureRuns.LIMIT; index++) {
      WorkerSpecification other = specification("other" + index);
      runs.sessionEnded(finished(other, "a", Map.of()));
      runs.workerEnded(died(other, 0));
    }
    assertThat(runs.bad()).extracting(FailureRuns.Run::specification).containsExactly(BROKEN);
  }

  @Test
  void remembersOnlySoManySpecifications() {
    for (int index = 0; index < 3 * 2 * FailureRuns.LIMIT; index++) {
      runs.workerEnded(died(specification("other" + index / 3), 0));
    }
    assertThat(runs.bad()).hasSize(FailureRuns.LIMIT);
  }
}
