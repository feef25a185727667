package io.udfdispatch.itests.lifetime;

import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.api.WorkerSession;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.fixtures.Numbers;
import java.nio.LongBuffer;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LargeBatchIT extends OnPlatform {
  private static final int ROWS = 200_000_000 / Long.BYTES;

  @ParameterizedTest
  @ValueSource(strings = {"uds", "stdio"})
  void aBatchOf200MegabytesPassesBothWaysOnceTheSettingAllowsIt(String transport) {
    settings.set("maxMessageBytes", 256 << 20);
    WorkerSpecification.Builder worker = Workers.python().property("transport", transport);

    try (WorkerSession session = open(worker, A, python(ECHO))) {
      LongBuffer column = Numbers.read(session.pull(new Numbers(0, 1, ROWS)).orElseThrow());

      assertThat(column.remaining()).isEqualTo(ROWS);
      assertThat(IntStream.range(0, ROWS).allMatch(row -> column.get(row) == row)).isTrue();
    }
  }
}
