package io.udfdispatch.shuffle.service.merge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import io.udfdispatch.shuffle.service.net.Refusal;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class AnswersTest {
  private static final ByteBuffer STATUSES = ByteBuffer.allocate(3);

  private final AtomicLong bytes = new AtomicLong();
  private final Answers answers = new Answers(bytes);

  @Test
  void aRequestThatArrivesDuringTheFirstGetsItsAnswerWithoutBlocking() {
    List<CompletableFuture<ByteBuffer>> calls = new ArrayList<>();

    calls.add(
        answers.get(
            0,
            0,
            () -> {
              calls.add(answers.get(0, 0, () -> fail("finalized twice")));
              assertThat(calls.get(0)).isNotDone();
              return STATUSES;
            }));

    assertThat(calls).hasSize(2).allMatch(call -> STATUSES.equals(call.getNow(null)));
  }

  @Test
  void aFailureIsNotKeptAndCostsNoEarlierAnswer() {
    answers.get(0, 0, () -> STATUSES).join();

    assertThat(answers.get(0, 1, AnswersTest::refuse)).isCompletedExceptionally();

    assertThat(answers.get(0, 0, AnswersTest::refuse)).isCompletedWithValue(STATUSES);
    assertThat(answers.get(0, 1, () -> STATUSES)).isCompletedWithValue(STATUSES);
    assertThat(answers.count()).isEqualTo(1);
  }

  @Test
  void forgettingAShuffleFreesItsBytesAndNoOthers() {
    answers.get(1, 0, () -> STATUSES).join();
    long one = bytes.get();
    answers.get(0, 5, () -> STATUSES).join();

    answers.forgetUpTo(0, Integer.MAX_VALUE);
    assertThat(bytes).hasValue(one);

    answers.clear();
    assertThat(bytes).hasValue(0);
  }

  private static ByteBuffer refuse() {
    throw new Refusal("no");
  }
}
