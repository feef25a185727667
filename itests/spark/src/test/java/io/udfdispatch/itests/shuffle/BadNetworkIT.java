package io.udfdispatch.itests.shuffle;

import static io.udfdispatch.fixtures.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.fixtures.Ports;
import io.udfdispatch.itests.shuffle.Proxy.Fault;
import io.udfdispatch.shuffle.MergeException;
import io.udfdispatch.shuffle.MergeException.Kind;
import io.udfdispatch.shuffle.MergeOptions;
import io.udfdispatch.shuffle.MergeReport;
import io.udfdispatch.shuffle.MergeRound;
import io.udfdispatch.shuffle.MergeStatus;
import io.udfdispatch.shuffle.Merger;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class BadNetworkIT extends ShuffleCase {
  @ParameterizedTest
  @EnumSource(names = {"CUTS_FIRST_REPLY", "SWALLOWS_FIRST_REPLY"})
  void ourPairGetsTheFullResultThoughTheFirstReplyIsLost(Fault fault) throws Exception {
    Service service = ours();
    List<MergeStatus> pushed = executor(service).pushSample();
    Proxy proxy = opened(new Proxy(service, fault));
    MergeOptions options = patient().retryAfter(Duration.ofSeconds(1)).attempts(10).build();

    assertThat(finalizeOn(proxy, MERGE, options)).isEqualTo(pushed);
    await().until(() -> proxy.lostReplies() == 1);
  }

  @Test
  void sparksRefusalOfTheRetryIsReportedAsALostAnswer() throws Exception {
    Service service = sparks();
    executor(service).pushSample();

    MergeException failure =
        failureOn(opened(new Proxy(service, Fault.CUTS_FIRST_REPLY)), MERGE, PATIENT);

    assertThat(failure.kind()).isEqualTo(Kind.LOST_ANSWER);
  }

  @Test
  void aDeadAndASlowServiceCostOnlyTheirOwnStatusesAndTheSlowAnswerIsHandedOver() throws Exception {
    Service healthy = ours();
    List<MergeStatus> pushed = executor(healthy).pushSample();
    // So that its classes are loaded before the deadline runs.
    finalizeOn(healthy, MERGE, PATIENT);
    Service behind = ours();
    executor(behind).push(0, 0, 3, 2, "slow");
    Proxy slow = opened(new Proxy(behind, Fault.HOLDS_REPLIES));
    int port = Ports.claim();
    Service dying = ours(builder -> builder.set("shufflePort", port));
    executor(dying).push(0, 0, 3, 3, "dead");
    Merger dead = dying.merger();
    dying.close();
    CompletableFuture<MergeReport> late = new CompletableFuture<>();
    MergeRound round =
        coordinator.begin(
            MERGE,
            List.of(dead, slow.merger(), healthy.merger()),
            4,
            MergeOptions.builder().answerTime(Duration.ofSeconds(5)).build(),
            (merger, report) -> late.complete(report));

    for (int map = 0; map < 4; map++) {
      round.mapFinished(map);
      round.pushFinished(0, map);
    }
    // The slow one is held until there is a report, so only the deadline can have made it.
    MergeReport report = SparkClient.await(round.report());

    assertThat(report.answers()).isEqualTo(Map.of(healthy.merger(), pushed));
    assertThat(report.failures().get(dead).kind()).isEqualTo(Kind.UNREACHABLE);
    assertThat(report.failures().get(slow.merger()).kind()).isEqualTo(Kind.TIMED_OUT);
    assertThat(report.unmerged(0)).hasToString("1,3");
    assertThat(report.unmerged(2)).hasToString("0-3");

    slow.release();
    assertThat(SparkClient.await(late).unmerged(2)).hasToString("0-2");
    assertThat(SparkClient.await(late).failures()).containsOnlyKeys(dead);
  }
}
