package io.udfdispatch.itests.lifetime;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.awaitility.Awaitility.await;

import io.udfdispatch.api.DispatcherManager;
import io.udfdispatch.api.InputSource;
import io.udfdispatch.api.PoolStatus;
import io.udfdispatch.api.PoolStatus.State;
import io.udfdispatch.api.Udf;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.api.WorkerSession;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.embedded.Platform;
import io.udfdispatch.fixtures.Census;
import io.udfdispatch.fixtures.ChildJvm;
import io.udfdispatch.fixtures.Numbers;
import java.io.IOException;
import java.nio.LongBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;

/** A test with a platform of its own, which must leave no process, thread or socket behind. */
@Tag("python")
abstract class OnPlatform {
  static final WorkerScope A = WorkerScope.named("a");
  static final WorkerScope B = WorkerScope.named("b");
  static final String ECHO = "return batch";
  static final String PID = "return answer(os.getpid())";

  @TempDir Path folder;
  final Platform.Builder settings = Platform.builder();
  Path sockets;
  private Platform platform;

  @BeforeEach
  void chooseSocketFolder() throws IOException {
    sockets = Files.createTempDirectory(Path.of("/tmp"), "s");
    settings.set("socketDirectory", sockets.toString()).set("terminationGraceMillis", 500);
  }

  @AfterEach
  void stopClean() throws IOException {
    if (platform != null) {
      platform.close();
    }
    assertThat(Census.processes()).isEmpty();
    assertThat(Census.threads()).isEmpty();
    assertThat(sockets).isEmptyDirectory();
    Files.delete(sockets);
  }

  /** Starts the platform on first use. */
  synchronized Platform platform() {
    if (platform == null) {
      platform = settings.start();
    }
    return platform;
  }

  DispatcherManager manager() {
    return platform().manager();
  }

  /** A Python function with this body. It can make its output with answer(numbers...). */
  static Udf.Builder python(String body) {
    return Workers.pythonFunction(source(body));
  }

  static String source(String body) {
    return """
        import array, ctypes, os, signal, subprocess, sys, time
        import pyarrow as pa
        def answer(*numbers):
            column = pa.Array.from_buffers(pa.int64(), len(numbers), [None, pa.py_buffer(array.array("q", numbers))])
            return pa.RecordBatch.from_arrays([column], ["n"])
        def f(batch):
        """
        + body.indent(4);
  }

  /** A Java function with this body, whose first line is line 5. */
  static Udf.Builder java(String body) {
    String source =
        """
        import io.udfdispatch.worker.*;
        import org.apache.arrow.vector.*;
        public class F implements BatchFunction {
          public VectorSchemaRoot apply(VectorSchemaRoot batch, FunctionContext context) throws Exception {
            %s
          }
        }
        """
            .formatted(body);
    return Workers.function("java-source", source.getBytes(UTF_8)).name("F.java");
  }

  WorkerSession open(WorkerSpecification.Builder worker, WorkerScope scope, Udf.Builder function) {
    return manager().open(worker.build(), scope, function.build());
  }

  /** Runs a function on one batch that holds 7. */
  List<Long> run(WorkerSpecification.Builder worker, WorkerScope scope, Udf.Builder function) {
    return drain(open(worker, scope, function), new Numbers(7, 1, 1));
  }

  List<Long> run(String pythonBody) {
    return run(Workers.python(), A, python(pythonBody));
  }

  static List<Long> drain(WorkerSession session, InputSource input) {
    List<Long> values = new ArrayList<>();
    try (session) {
      for (var batch = session.pull(input); batch.isPresent(); batch = session.pull(input)) {
        for (LongBuffer column = Numbers.read(batch.get()); column.hasRemaining(); ) {
          values.add(column.get());
        }
      }
    }
    return values;
  }

  List<State> states() {
    return Workers.of(manager()).stream().map(PoolStatus.Worker::state).toList();
  }

  /** A statement by which a Python function says that it has got this far. */
  String touch(String file) {
    return "open('" + folder.resolve(file) + "', 'w').close()\n";
  }

  void awaitFile(String file) {
    eventually(() -> assertThat(folder.resolve(file)).exists());
  }

  static UdfException failure(Runnable call) {
    UdfException failure = catchThrowableOfType(UdfException.class, call::run);
    assertThat(failure).as("a failure").isNotNull();
    return failure;
  }

  static void eventually(ThrowingRunnable assertion) {
    await()
        .atMost(Duration.ofSeconds(90))
        .pollInterval(Duration.ofMillis(20))
        .untilAsserted(assertion);
  }

  /** Runs a class's main method in another JVM, whose output goes to a file of that name. */
  ProcessBuilder host(String name, Class<?> main, List<String> flags, String... arguments) {
    List<String> words = ChildJvm.words();
    words.addAll(flags);
    words.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
    words.addAll(List.of(arguments));
    return new ProcessBuilder(words)
        .redirectErrorStream(true)
        .redirectOutput(folder.resolve(name).toFile());
  }

  /** Returns the output of a host that must succeed. */
  String finish(ProcessBuilder host) throws Exception {
    Process process = host.start();
    try {
      boolean ended = process.waitFor(15, TimeUnit.MINUTES);
      String output = Files.readString(host.redirectOutput().file().toPath());
      assertThat(ended && process.exitValue() == 0).as(output).isTrue();
      return output;
    } finally {
      process.destroyForcibly().waitFor(1, TimeUnit.MINUTES);
    }
  }
}
