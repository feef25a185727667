package io.udfdispatch.shuffle.coordinator;

import static io.udfdispatch.fixtures.Patience.await;
import static io.udfdispatch.shuffle.coordinator.FakeService.MERGE;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.udfdispatch.fixtures.Census;
import io.udfdispatch.fixtures.ManualTimer;
import io.udfdispatch.shuffle.MergeException;
import io.udfdispatch.shuffle.MergeException.Kind;
import io.udfdispatch.shuffle.MergeOptions;
import io.udfdispatch.shuffle.MergeReport;
import io.udfdispatch.shuffle.MergeRound;
import io.udfdispatch.shuffle.MergeStatus;
import io.udfdispatch.shuffle.coordinator.FakeService.Request;
import io.udfdispatch.shuffle.coordinator.wire.Bitmap;
import io.udfdispatch.shuffle.coordinator.wire.ReducerStatus;
import java.io.IOException;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CoordinatorTest {
  private static final MergeStatus STATUS = new ReducerStatus(1, Bitmap.of(0, 2), 9);
  private static final Duration PUSH_WAIT = ofSeconds(7);
  private static final Duration DEADLINE = MergeOptions.DEFAULT.answerTime();
  private static final String STALE = "Shuffle merge is stale shuffle finalize request as ...";

  private final ManualTimer timer = new ManualTimer();
  private final Coordinator coordinator = new Coordinator(timer);
  private FakeService service;

  @BeforeEach
  void listen() throws IOException {
    service = new FakeService();
  }

  @AfterEach
  void leavesNoThreadOrTimer() throws IOException {
    coordinator.close();
    service.close();
    assertThat(Census.threads()).isEmpty();
    assertThat(timer.pending()).isEmpty();
  }

  private MergeRound begin(MergeOptions.Builder options) {
    return coordinator.begin(
        MERGE, List.of(service.merger()), 4, options.pushWait(PUSH_WAIT).build());
  }

  private MergeRound ask(MergeOptions.Builder options) {
    MergeRound round = begin(options);
    round.finalizeNow();
    return round;
  }

  private static MergeReport report(MergeRound round) {
    return round.report().copy().orTimeout(60, SECONDS).join();
  }

  private MergeException failure(MergeRound round) {
    return report(round).failures().get(service.merger());
  }

  @Test
  void itAsksOnceThePushedRatioIsReachedByDistinctMapsOfThisMerge() throws IOException {
    MergeRound round = begin(MergeOptions.builder().pushedRatio(0.5));

    round.pushFinished(0, 0);
    round.pushFinished(0, 0);
    round.pushFinished(1, 1);
    assertThat(timer.pending()).isEmpty();
    round.pushFinished(0, 2);

    service.next().answer(STATUS);
    assertThat(report(round).answers().get(service.merger())).containsExactly(STATUS);
    assertThat(report(round).unmerged(1)).hasToString("1,3");
    assertThat(report(round).unmerged(0)).hasToString("0-3");
  }

  @Test
  void theWaitForPushesBeginsWithTheLastMap() throws IOException {
    MergeRound round = begin(MergeOptions.builder());
    IntStream.of(0, 1, 2, 2).forEach(round::mapFinished);
    assertThat(timer.pending()).isEmpty();

    round.mapFinished(3);
    assertThat(timer.pending()).containsExactly(PUSH_WAIT);
    timer.advance(PUSH_WAIT);

    service.next().answer();
    assertThat(report(round).failures()).isEmpty();
    assertThatThrownBy(() -> round.mapFinished(4)).isInstanceOf(IndexOutOfBoundsException.class);
  }

  @Test
  void servicesAreAskedInParallelAndAReducerGetsTheBlockWithTheMostMaps() throws IOException {
    try (FakeService other = new FakeService()) {
      MergeRound round =
          coordinator.begin(
              MERGE, List.of(service.merger(), other.merger()), 4, MergeOptions.DEFAULT);
      round.finalizeNow();
      Request first = service.next();

      other.next().answer(STATUS);
      first.answer(new ReducerStatus(1, Bitmap.of(3), 100));

      MergeReport.MergedBlock block = report(round).merged(1).orElseThrow();
      assertThat(block.merger()).isEqualTo(other.merger());
      assertThat(block.status()).isEqualTo(STATUS);
      assertThat(report(round).unmerged(1)).hasToString("1,3");
    }
  }

  @Test
  void aBrokenConnectionIsRetriedEverLaterUntilTheAttemptsAreUsedUp() throws IOException {
    MergeRound round = ask(MergeOptions.builder().attempts(3));

    for (Duration pause : List.of(ofMillis(100), ofMillis(200))) {
      service.next().socket().close();
      await().until(() -> timer.pending().contains(pause));
      timer.advance(pause);
    }
    service.next().socket().close();

    assertThat(failure(round).kind()).isEqualTo(Kind.UNREACHABLE);
    assertThat(failure(round)).hasMessageContaining("closed with no answer (3 attempts)");
  }

  @ParameterizedTest
  @CsvSource({STALE, "too many connections"})
  void aSlowFirstAnswerStillCountsAfterItsRetryWasRefused(String reason) throws IOException {
    MergeRound round = ask(MergeOptions.builder());
    Request first = service.next();
    timer.advance(MergeOptions.DEFAULT.retryAfter());
    Request second = service.next();

    second.refuse(reason);
    assertThat(second.isHungUpOn()).isTrue();
    first.answer(STATUS);

    assertThat(report(round).answers().get(service.merger())).containsExactly(STATUS);
  }

  @Test
  void aRefusalIsFinalAndShownWithoutItsStack() throws IOException {
    MergeRound round = ask(MergeOptions.builder());

    service.next().refuse("java.lang.IllegalArgumentException: no such app\n\tat a.B.c(B.java:1)");

    assertThat(failure(round)).hasMessage("The service refused: no such app");
  }

  @Test
  void theDeadlineEndsTheCallUnlessLateAnswersAreWanted() throws IOException {
    MergeRound round = ask(MergeOptions.builder().attempts(1));
    Request request = service.next();

    timer.advance(DEADLINE);

    assertThat(failure(round)).hasMessage("No answer in 10 s (1 attempt).");
    assertThat(request.isHungUpOn()).isTrue();
  }

  @ParameterizedTest
  @CsvSource({"59, true", "60, false"})
  void aLateAnswerIsHandedOverWithinTheLateTime(int seconds, boolean inTime) throws IOException {
    CompletableFuture<MergeReport> late = new CompletableFuture<>();
    MergeRound round =
        coordinator.begin(
            MERGE,
            List.of(service.merger()),
            4,
            MergeOptions.builder().attempts(1).build(),
            (merger, report) -> late.complete(report));
    round.finalizeNow();
    Request request = service.next();
    timer.advance(DEADLINE);
    assertThat(failure(round).kind()).isEqualTo(Kind.TIMED_OUT);

    timer.advance(ofSeconds(seconds));

    if (inTime) {
      request.answer(STATUS);
      assertThat(late).succeedsWithin(ofMinutes(1)).returns(true, it -> it.failures().isEmpty());
    } else {
      assertThat(request.isHungUpOn()).isTrue();
      assertThat(late).isNotDone();
    }
  }

  @Test
  void aCancelEndsTheWaitOrTheCall() throws IOException {
    MergeRound waiting = begin(MergeOptions.builder());
    IntStream.range(0, 4).forEach(waiting::mapFinished);
    var call = coordinator.finalizeMerge(service.merger(), MERGE, MergeOptions.DEFAULT);
    Request request = service.next();

    waiting.cancel();
    call.cancel(false);

    assertThat(waiting.report()).isCancelled();
    assertThat(request.isHungUpOn()).isTrue();
    assertThat(timer.pending()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "000000007fffffff04, claims to be 2147483647 bytes long",
    "485454502f312e3120, and a shuffle service's has from 21 bytes to 128 MiB",
    "000000000000001507000000000000000100000000, is a frame of type 7",
    "000000000000001504000000000000000900000000, is to request 9",
    "0000000000000016040000000000000001000000010e, is cut short",
    "00000000000000ff040000000000000001000000ea0e, closed 22 bytes into the answer"
  })
  void aBadAnswerIsNamed(String bytes, String reason) throws IOException {
    MergeRound round = ask(MergeOptions.builder().attempts(1));
    Request request = service.next();

    request.send(HexFormat.of().parseHex(bytes));
    request.socket().shutdownOutput();

    assertThat(failure(round)).hasMessageContaining(reason);
  }

  @Test
  void anAnswerWithAMapThatTheShuffleLacksIsRefused() throws IOException {
    MergeRound round = ask(MergeOptions.builder());

    service.next().answer(new ReducerStatus(0, Bitmap.of(4), 1));

    assertThat(failure(round).kind()).isEqualTo(Kind.PROTOCOL);
  }

  @Test
  void afterItsCloseEveryRoundFails() throws IOException {
    MergeRound open = ask(MergeOptions.builder());
    Request request = service.next();

    coordinator.close();

    assertThat(request.isHungUpOn()).isTrue();
    for (MergeRound round : List.of(open, ask(MergeOptions.builder()))) {
      assertThatThrownBy(() -> report(round)).hasMessageContaining("has stopped");
    }
  }
}
