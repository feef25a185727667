package io.udfdispatch.itests.lifetime;

import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.api.InputSource;
import io.udfdispatch.api.Snapshot;
import io.udfdispatch.api.WorkerSession;
import io.udfdispatch.fixtures.Census;
import io.udfdispatch.fixtures.Numbers;
import java.nio.ByteBuffer;
import org.junit.jupiter.api.Test;

class ForgottenSessionIT extends OnPlatform {
  private static final int ROWS = 1 << 17;

  @Test
  void aSessionThatNobodyCanReachIsClosedAndItsLastBatchGoesWhenNobodyCanReachThat() {
    forgetASessionAndReadItsBatch();
    manager().release(A);
    manager().release(B);

    eventually(
        () -> {
          System.gc();
          assertThat(Census.descriptors()).noneMatch(target -> target.contains("udf-memory"));
        });
  }

  private void forgetASessionAndReadItsBatch() {
    WorkerSession kept = open(Language.PYTHON.worker(), B, python(ECHO));
    ByteBuffer lent =
        open(Language.PYTHON.worker(), A, python(ECHO))
            .pull(InputSource.request(Numbers.batch(5, ROWS)))
            .orElseThrow();

    eventually(
        () -> {
          System.gc();
          assertThat(manager().snapshot().sessions())
              .map(Snapshot.Session::scope)
              .containsExactly(B);
        });

    assertThat(drain(open(Language.PYTHON.worker(), A, python(ECHO)), new Numbers(-9, 4, ROWS)))
        .hasSize(4 * ROWS);
    assertThat(Numbers.read(lent).get(0)).isEqualTo(5);
    assertThat(drain(kept, new Numbers(7, 1, 1))).containsExactly(7L);
  }
}
