package io.udfdispatch.itests.lifetime;

import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.api.Udf;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.spi.DispatcherFactory;
import io.udfdispatch.spi.ForwardingDispatcher;
import io.udfdispatch.spi.ForwardingListener;
import io.udfdispatch.spi.StreamListener;
import io.udfdispatch.spi.StreamOptions;
import io.udfdispatch.spi.WorkerDispatcher;
import io.udfdispatch.spi.WorkerStream;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.osgi.framework.BundleContext;
import org.osgi.framework.FrameworkUtil;
import org.osgi.framework.InvalidSyntaxException;

/** The manager and the supervisor together replace a warm worker that dies before it answers. */
class StaleWorkerIT extends OnPlatform {
  /** A wrapper that knows nothing of retries, and words each failure in its own way. */
  private record Rewording(WorkerDispatcher delegate) implements ForwardingDispatcher {
    @Override
    public WorkerStream open(StreamOptions options, StreamListener listener) {
      return delegate.open(options, new RewordingListener(listener));
    }
  }

  private record RewordingListener(StreamListener delegate) implements ForwardingListener {
    @Override
    public void onFailure(UdfException failure) {
      delegate.onFailure(failure.toBuilder().summary("Wrapped: " + failure.summary()).build());
    }
  }

  @ParameterizedTest
  @CsvSource({"grpc-direct, uds", "process, stdio", "wrapper, uds"})
  void theCallerNoticesNothing(String dispatcher, String transport) throws Exception {
    registerWrapper();
    WorkerSpecification.Builder worker =
        Workers.python().property("dispatcher", dispatcher).property("transport", transport);
    long warm = run(worker, A, python(PID)).get(0);

    assertThat(run(worker, A, exitsOnImport("os.getpid() == " + warm))).containsExactly(7L);

    assertThat(imports()).hasSize(2).startsWith(Long.toString(warm));
  }

  @Test
  void aFunctionWhoseImportKillsEveryWorkerIsImportedOnlyTwice() throws IOException {
    run(PID);

    UdfException failure = failure(() -> run(Workers.python(), A, exitsOnImport("True")));

    assertThat(failure.kind()).isEqualTo(Kind.WORKER_DIED);
    assertThat(failure).hasNoCause().hasNoSuppressedExceptions();
    assertThat(imports()).hasSize(2);
  }

  private Udf.Builder exitsOnImport(String condition) {
    String onImport =
        """
        with open('%s', 'a') as log:
            print(os.getpid(), file=log)
        if %s:
            os._exit(3)
        """
            .formatted(folder.resolve("imports"), condition);
    return Workers.pythonFunction(source(ECHO) + onImport);
  }

  /** The pid of the worker, for each import. */
  private List<String> imports() throws IOException {
    return Files.readAllLines(folder.resolve("imports"));
  }

  private void registerWrapper() throws InvalidSyntaxException {
    BundleContext context = platform().bundleContext();
    String name = "(" + DispatcherFactory.NAME + "=grpc-direct)";
    DispatcherFactory builtIn =
        context.getService(
            context.getServiceReferences(DispatcherFactory.class, name).iterator().next());
    context.registerService(
        DispatcherFactory.class,
        specification -> new Rewording(builtIn.create(specification)),
        FrameworkUtil.asDictionary(
            Map.of(
                DispatcherFactory.NAME,
                "wrapper",
                DispatcherFactory.FILTER,
                "(dispatcher=wrapper)")));
  }
}
