package io.udfdispatch.embedded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.udfdispatch.api.Command;
import io.udfdispatch.api.Udf;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.spi.DispatcherFactory;
import io.udfdispatch.spi.StreamListener;
import io.udfdispatch.spi.StreamOptions;
import io.udfdispatch.spi.WorkerDispatcher;
import io.udfdispatch.spi.WorkerStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.osgi.framework.BundleContext;
import org.osgi.framework.FrameworkUtil;
import org.osgi.framework.InvalidSyntaxException;

/** A {@code pool.} property is honoured or refused, whoever wrote the dispatcher. */
class PoolPropertiesIT {
  private final Platform platform = Platform.start();
  private final BundleContext context = platform.bundleContext();

  /** Implements no more than it must, so it describes no pool. */
  private record Minimal(
      BiFunction<StreamOptions, StreamListener, WorkerStream> onOpen, Runnable onClose)
      implements WorkerDispatcher {
    @Override
    public WorkerStream open(StreamOptions options, StreamListener listener) {
      return onOpen.apply(options, listener);
    }

    @Override
    public void close() {
      onClose.run();
    }
  }

  @AfterEach
  void stop() {
    platform.close();
  }

  @Test
  void aDispatcherWithoutAPoolRefusesThemAndIsClosed() {
    AtomicInteger closes = new AtomicInteger();
    register(
        specification ->
            new Minimal(
                (options, listener) -> {
                  throw UdfException.of(Kind.WORKER_START, "It was opened.");
                },
                closes::incrementAndGet));

    UdfException refusal = failure(mine().property("pool.maxWorkerBytes", "1000000000"));

    assertThat(refusal.kind()).isEqualTo(Kind.INVALID_SPECIFICATION);
    assertThat(refusal.summary()).contains("mine", "pool.maxWorkerBytes");
    assertThat(closes).hasValue(1);
    assertThat(failure(mine())).hasMessage("It was opened.");
  }

  @Test
  void aDispatcherThatWrapsABuiltInOneHonoursThem() throws InvalidSyntaxException {
    String name = "(" + DispatcherFactory.NAME + "=grpc-direct)";
    DispatcherFactory builtIn =
        context.getService(
            context.getServiceReferences(DispatcherFactory.class, name).iterator().next());
    register(builtIn::create);

    assertThat(failure(mine().property("pool.numericThreads", "17")).lastOutput())
        .isEqualTo("17 threads");
  }

  @Test
  void aPropertyHasTheMinimumOfItsSetting() {
    WorkerSpecification.Builder builtIn =
        mine().property(WorkerSpecification.DISPATCHER, "grpc-direct");

    assertThat(failure(builtIn.property("pool.maxSessionsPerWorker", "0")))
        .hasMessage("The property pool.maxSessionsPerWorker must be at least 1, not 0.");
  }

  @Test
  void theRemoteDispatcherRefusesThem(@TempDir Path folder) throws IOException {
    Path token = Files.writeString(folder.resolve("token"), "secret");
    UdfException refusal =
        failure(
            WorkerSpecification.builder()
                .supportsReuse(true)
                .property("worker", "remote")
                .property("remote.addresses", "unix:" + folder.resolve("socket"))
                .property("remote.tokenFile", token.toString())
                .property("pool.maxWorkerBytes", "1000000000"));

    assertThat(refusal.kind()).isEqualTo(Kind.INVALID_SPECIFICATION);
    assertThat(refusal.summary()).contains("grpc-remote", "pool.maxWorkerBytes");
  }

  private void register(DispatcherFactory factory) {
    Map<String, String> properties =
        Map.of(DispatcherFactory.NAME, "mine", DispatcherFactory.FILTER, "(dispatcher=mine)");
    context.registerService(
        DispatcherFactory.class, factory, FrameworkUtil.asDictionary(properties));
  }

  private static WorkerSpecification.Builder mine() {
    return WorkerSpecification.builder()
        .runner(Command.of("sh", "-c", "echo $OMP_NUM_THREADS threads"))
        .property(WorkerSpecification.DISPATCHER, "mine");
  }

  private UdfException failure(WorkerSpecification.Builder specification) {
    Udf udf = Udf.builder("none", new byte[0]).build();
    return catchThrowableOfType(
        UdfException.class,
        () -> platform.manager().open(specification.build(), WorkerScope.DEFAULT, udf));
  }
}
