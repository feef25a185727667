package io.udfdispatch.itests.dispatchers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.api.Udf;
import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.api.WorkerSession;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.embedded.Platform;
import io.udfdispatch.fixtures.Background;
import io.udfdispatch.fixtures.Numbers;
import io.udfdispatch.fixtures.Swapper;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** What the manual promises to a dispatcher that wraps one of ours. */
class WrapperIT {
  private static final Path JAR = Path.of("../../examples/wrapper/target/nice-dispatcher.jar");
  private static final WorkerSpecification NICE =
      BuiltWorkerContract.builtWorker()
          .property(WorkerSpecification.DISPATCHER, "nice")
          .property("pool.maxWorkers", "1")
          .build();
  private static final String IDENTITY =
      """
      import org.apache.arrow.vector.VectorSchemaRoot;
      import io.udfdispatch.worker.*;

      public class Identity implements BatchFunction {
        public VectorSchemaRoot apply(VectorSchemaRoot batch, FunctionContext context) {
          return batch;
        }
      }
      """;

  @Test
  void itsSessionsFinishWhenTheWrappedBundleIsSwappedAndItComesBack() throws Exception {
    try (Platform platform = Platform.builder().install(JAR).start()) {
      Swapper swapper = new Swapper(platform.bundleContext(), "io.udfdispatch.grpc");
      Background<?> update;
      try (WorkerSession session = open(platform)) {
        Numbers input = new Numbers(0, 3, 1);
        assertThat(session.pull(input)).isPresent();

        update =
            Background.call(
                    () -> {
                      swapper.updateInPlace();
                      return true;
                    })
                .awaitBlocked();

        assertThat(countBatches(session, input)).isEqualTo(2);
      }
      update.get();

      try (WorkerSession session = open(platform)) {
        assertThat(session.dispatcher().factory().name()).isEqualTo("nice");
        assertThat(countBatches(session, new Numbers(0, 3, 1))).isEqualTo(3);
      }
      assertThat(swapper.awaitCollection()).isEmpty();
    }
  }

  private static WorkerSession open(Platform platform) {
    Udf identity =
        Udf.builder("java-source", IDENTITY.getBytes(UTF_8))
            .inputSchema(Numbers.schema())
            .outputSchema(Numbers.schema())
            .build();
    return platform.manager().open(NICE, WorkerScope.named("a"), identity);
  }

  private static int countBatches(WorkerSession session, Numbers input) {
    int count = 0;
    while (session.pull(input).isPresent()) {
      count++;
    }
    return count;
  }
}
