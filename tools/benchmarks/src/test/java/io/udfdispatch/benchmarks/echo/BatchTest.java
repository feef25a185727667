package io.udfdispatch.benchmarks.echo;

import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.nio.ByteBuffer;
import org.junit.jupiter.api.Test;

class BatchTest {
  private final Batch batch = new Batch(1024);

  @Test
  void anAnswerOutOfTurnIsCaught() {
    ByteBuffer answer = answerTo(7);

    batch.check(answer, 7);
    assertThatIllegalStateException().isThrownBy(() -> batch.check(answer, 8));
  }

  @Test
  void aChangedValueIsCaught() {
    ByteBuffer answer = answerTo(64);

    batch.check(answer, 64);
    answer.put(answer.limit() - 500, (byte) 0xff);
    assertThatIllegalStateException().isThrownBy(() -> batch.check(answer, 64));
  }

  @Test
  void aShortAnswerIsCaught() {
    ByteBuffer answer = answerTo(1);

    assertThatIllegalStateException()
        .isThrownBy(() -> batch.check(answer.position(answer.limit() - 8), 1));
  }

  private ByteBuffer answerTo(long number) {
    ByteBuffer message = batch.message(number);
    return ByteBuffer.allocate(message.remaining()).put(message).flip();
  }
}
