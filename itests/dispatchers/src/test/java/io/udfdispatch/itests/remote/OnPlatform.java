package io.udfdispatch.itests.remote;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.awaitility.Awaitility.await;

import io.udfdispatch.api.Input;
import io.udfdispatch.api.InputSource;
import io.udfdispatch.api.Udf;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.api.WorkerSession;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.embedded.Platform;
import io.udfdispatch.fixtures.Census;
import io.udfdispatch.fixtures.Numbers;
import java.io.IOException;
import java.nio.LongBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.stream.LongStream;
import org.assertj.core.api.AbstractStringAssert;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;

/** A test with a platform and workers of its own, which must leave no thread behind. */
@Tag("python")
abstract class OnPlatform {
  static final WorkerScope A = WorkerScope.named("a");
  static final WorkerScope B = WorkerScope.named("b");
  static final Udf ECHO = Language.PYTHON.echo();

  static final Executor THREADS = task -> new Thread(task).start();

  /** Enough for an attempt to connect, where the test is of how that fails. */
  static final String BRIEFLY = "3000";

  @TempDir Path folder;
  Platform platform;
  private final List<ServingWorker> workers = new ArrayList<>();

  @BeforeEach
  void startPlatform() {
    platform = Platform.start();
  }

  @AfterEach
  void stopClean() {
    platform.close();
    workers.forEach(ServingWorker::close);
    assertThat(Census.threads()).isEmpty();
    assertThat(Thread.getAllStackTraces().keySet())
        .noneMatch(thread -> thread.getName().matches("grpc-.*|globalEventExecutor.*"));
  }

  /** A Python worker in plaintext, whose port stays free when it ends. */
  ServingWorker serve() throws IOException {
    return serve(Language.PYTHON, ServingWorker.ownPort());
  }

  ServingWorker serve(Language language, String listen, String... flags) throws IOException {
    return kept(ServingWorker.plaintext(language.command(List.of(flags)), listen, folder));
  }

  ServingWorker serve(Language language, Authority.Identity identity) throws IOException {
    List<String> command = language.command(identity.asWorker());
    return kept(new ServingWorker(command, ServingWorker.ownPort(), folder));
  }

  private ServingWorker kept(ServingWorker worker) {
    workers.add(worker);
    return worker;
  }

  /** A specification with the token of this test's plaintext workers. */
  WorkerSpecification.Builder at(String... addresses) {
    return ServingWorker.at(addresses)
        .property("remote.tokenFile", ServingWorker.tokenFile(folder).toString());
  }

  static int portOf(String address) {
    return Integer.parseInt(address.substring(address.lastIndexOf(':') + 1));
  }

  WorkerSession open(WorkerSpecification.Builder workers, WorkerScope scope, Udf function) {
    return platform.manager().open(workers.build(), scope, function);
  }

  /** A session that has answered a batch, and so is known to its worker. */
  WorkerSession running(WorkerSpecification.Builder workers, Udf function) {
    WorkerSession session = open(workers, A, function);
    Iterator<Input> input = List.of(Numbers.batch(1, 1), Input.AFTER_OUTPUT).iterator();
    assertThat(session.pull(input::next)).isPresent();
    return session;
  }

  /** Runs a function on one batch that holds 7. */
  List<Long> run(WorkerSpecification.Builder workers, WorkerScope scope, Udf function) {
    return finish(open(workers, scope, function));
  }

  /** Gives a session one batch that holds 7. */
  static List<Long> finish(WorkerSession session) {
    return drain(session, new Numbers(7, 1, 1));
  }

  static List<Long> drain(WorkerSession session, InputSource input) {
    List<Long> values = new ArrayList<>();
    try (session) {
      for (var batch = session.pull(input); batch.isPresent(); batch = session.pull(input)) {
        LongBuffer column = Numbers.read(batch.get());
        LongStream.generate(column::get).limit(column.remaining()).forEach(values::add);
      }
    }
    return values;
  }

  /** The summary of the failure that must come of a call. */
  static AbstractStringAssert<?> assertFails(Kind kind, boolean retryable, Runnable call) {
    UdfException failure = catchThrowableOfType(UdfException.class, call::run);
    assertThat(failure).as("a failure").isNotNull();
    assertThat(failure.kind()).as(failure.summary()).isEqualTo(kind);
    assertThat(failure.isRetryable()).as("retryable: " + failure.summary()).isEqualTo(retryable);
    return assertThat(failure.summary());
  }

  static void eventually(ThrowingRunnable assertion) {
    await()
        .atMost(Duration.ofSeconds(60))
        .pollInSameThread()
        .ignoreExceptionsInstanceOf(UdfException.class)
        .untilAsserted(assertion);
  }
}
