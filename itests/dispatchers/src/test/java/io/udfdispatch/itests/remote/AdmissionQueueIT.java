package io.udfdispatch.itests.remote;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.spi.DispatcherFactory;
import io.udfdispatch.spi.StreamListener;
import io.udfdispatch.spi.StreamOptions;
import io.udfdispatch.spi.WorkerDispatcher;
import io.udfdispatch.spi.WorkerEvent;
import io.udfdispatch.spi.WorkerStream;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.osgi.framework.BundleContext;

/** Stands in for the manager, to open streams without a thread each, and in a chosen order. */
class AdmissionQueueIT extends OnPlatform {
  private record Options(WorkerScope scope, String function, int maxMessageBytes)
      implements StreamOptions {}

  /** A stream that is never sent a function. */
  private static final class Waiter implements StreamListener {
    final CompletableFuture<Optional<UdfException>> verdict = new CompletableFuture<>();
    final WorkerStream stream;

    Waiter(WorkerDispatcher dispatcher, WorkerScope scope) {
      stream = dispatcher.open(new Options(scope, "f", 1024), this);
    }

    /** Empty if it was let in. */
    Optional<UdfException> awaitVerdict() {
      return verdict.orTimeout(60, SECONDS).join();
    }

    void leave() {
      stream.close(WorkerStream.Ending.BROKEN);
    }

    @Override
    public void onReady() {
      verdict.complete(Optional.empty());
    }

    @Override
    public void onFailure(UdfException failure) {
      verdict.complete(Optional.of(failure));
    }

    @Override
    public void onEvent(WorkerEvent event) {}

    @Override
    public void onSent(int bytes) {}

    @Override
    public void onWorkerGone() {}

    @Override
    public void onEnd() {}
  }

  private WorkerDispatcher create(WorkerSpecification.Builder workers) throws Exception {
    BundleContext context = platform.bundleContext();
    var factories =
        context.getServiceReferences(
            DispatcherFactory.class, "(" + DispatcherFactory.NAME + "=grpc-remote)");
    return context
        .getService(factories.iterator().next())
        .create(workers.property("remote.waitMillis", "3600000").build());
  }

  @Test
  void sessionBeyondTheLimitIsRefusedAndTheRestGoInOrder() throws Exception {
    try (WorkerDispatcher dispatcher =
        create(serve().specification().supportsConcurrentUdfs(false))) {
      Waiter first = new Waiter(dispatcher, A);
      assertThat(first.awaitVerdict()).isEmpty();
      List<Waiter> queue = Stream.generate(() -> new Waiter(dispatcher, A)).limit(1024).toList();

      UdfException refusal = new Waiter(dispatcher, A).awaitVerdict().orElseThrow();

      assertThat(refusal.kind()).isEqualTo(Kind.LIMIT);
      assertThat(refusal.isRetryable()).isTrue();
      assertThat(refusal.summary()).contains("sessions wait for the workers at 127.0.0.1:");
      first.leave();
      assertThat(queue.get(0).awaitVerdict()).isEmpty();
      assertThat(queue.subList(1, 1024)).noneMatch(each -> each.verdict.isDone());
    }
  }

  /** The manager cancels such a session, and has forgotten its scope, so no release follows. */
  @Test
  void sessionThatIsOvertakenByItsReleaseLeavesNoClaim() throws Exception {
    try (WorkerDispatcher dispatcher = create(serve().specification())) {
      dispatcher.release(A);
      Waiter overtaken = new Waiter(dispatcher, A);
      assertThat(overtaken.awaitVerdict()).isEmpty();
      overtaken.leave();

      assertThat(new Waiter(dispatcher, B).awaitVerdict()).isEmpty();
    }
  }
}
