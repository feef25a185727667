package io.udfdispatch.manager.session;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.udfdispatch.api.InputBatch;
import io.udfdispatch.api.Udf;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.spi.EngineEvent;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SizeLimitTest {
  @Test
  void initTellsTheWorkerTheLimitsThatAreNotTheDefaultAndKeepsAllElse() {
    Udf.Builder udf =
        SessionRig.udf()
            .evalType("map")
            .inputSchema(new byte[] {2})
            .outputSchema(new byte[] {3})
            .parameters(new byte[] {4})
            .timeZone("UTC")
            .sessionConf("a", "b")
            .taskContext("c", "d")
            .progressTimeout(Duration.ofSeconds(5))
            .cancelTimeout(Duration.ofSeconds(6));

    EngineEvent.Init init = (EngineEvent.Init) SessionRig.opened(udf).stream.sent.get(0);

    assertThat(init.udf())
        .usingRecursiveComparison()
        .isEqualTo(
            udf.sessionConf("udfdispatch.max-message-bytes", "10000")
                .sessionConf("udfdispatch.has-timeout", "true")
                .build());
  }

  @Test
  void theDefaultLimitsAreNotSent() {
    Duration second = Duration.ofSeconds(1);
    SessionLimits defaults =
        new SessionLimits(128 << 20, 1, 1, 1, second, Optional.empty(), second);

    assertThat(LimitHints.addTo(SessionRig.udf().build(), defaults).sessionConf()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"200000000, true", "1100000000, false"})
  void aHigherLimitIsAdvisedOnlyForABatchThatAWorkerCanTake(int size, boolean advised) {
    SessionRig rig = SessionRig.streaming();
    rig.stream.answeringCancel();
    InputBatch large =
        new InputBatch() {
          @Override
          public int size() {
            return size;
          }

          @Override
          public void writeTo(ByteBuffer target) {
            throw new AssertionError("It must be refused before it is written.");
          }
        };

    UdfException failure =
        catchThrowableOfType(UdfException.class, () -> rig.session.pull(() -> large));

    assertThat(failure.summary())
        .endsWith("Send smaller batches" + (advised ? ", or raise maxMessageBytes." : "."));
  }
}
