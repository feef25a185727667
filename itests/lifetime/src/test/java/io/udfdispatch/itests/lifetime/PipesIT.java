package io.udfdispatch.itests.lifetime;

import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.api.Command;
import io.udfdispatch.api.InputSource;
import io.udfdispatch.api.PoolStatus.State;
import io.udfdispatch.api.Udf;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.api.WorkerSession;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.fixtures.Background;
import io.udfdispatch.fixtures.Census;
import io.udfdispatch.fixtures.Numbers;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The process dispatcher's pipes, with our workers and with scripts that misuse them. */
class PipesIT extends OnPlatform {
  private static final String HELLO =
      "printf '\\1\\0\\0\\0\\0\\0\\0\\0\\12\\0\\0\\0version=%s\\n'; ";

  private UdfException failureOf(String script) {
    return failureOf(script, Duration.ofSeconds(30));
  }

  private UdfException failureOf(String script, Duration startTime) {
    WorkerSpecification.Builder worker =
        WorkerSpecification.builder()
            .runner(Command.of("sh", "-c", script))
            .initializationTimeout(startTime)
            .property("transport", "stdio");
    return failure(() -> run(worker, A, python(ECHO)));
  }

  @ParameterizedTest
  @EnumSource
  void whatAFunctionPrintsReachesTheLogAndItsStdinIsEmpty(Language language) {
    String child = "\"sh\", \"-c\", \"cat; echo from a child\"";
    String java =
        """
        System.out.println("printed");
        new java.io.FileOutputStream(java.io.FileDescriptor.out).write("to descriptor 1\\n".getBytes());
        new ProcessBuilder(%s).inheritIO().start().waitFor();
        if (((BigIntVector) batch.getVector(0)).get(0) == 0) Runtime.getRuntime().halt(3);
        return batch;""";
    String python =
        """
        print("printed")
        os.write(1, b"to descriptor 1\\n")
        subprocess.run([%s])
        if batch["n"][0].as_py() == 0: os._exit(3)
        return batch""";
    Udf.Builder noisy = language.function(java.formatted(child), python.formatted(child));

    assertThat(run(language.worker(), A, noisy)).containsExactly(7L);

    UdfException death =
        failure(() -> drain(open(language.worker(), A, noisy), new Numbers(0, 1, 1)));
    assertThat(death.kind()).isEqualTo(Kind.WORKER_DIED);
    assertThat(death.exitCode()).hasValue(3);
    assertThat(death.lastOutput()).endsWith("printed\nto descriptor 1\nfrom a child");
  }

  @ParameterizedTest
  @EnumSource
  void aCancelReachesAFunctionThatHasStoppedReading(Language language) {
    WorkerSpecification.Builder worker =
        language.worker().property("process.sharedMemoryBytes", "0");
    try (WorkerSession session = open(worker, A, stuck(language))) {
      // One with the function, four on credit, and one in the host's queue.
      assertTakesUntilCancelled(session, 6);
    }
    assertThat(states()).containsExactly(State.IDLE);
  }

  @Test
  void sessionsOnOneJavaWorkerDivideOneWindowOfInput() {
    WorkerSpecification.Builder worker = Language.JAVA.worker().supportsConcurrentUdfs(true);
    try (WorkerSession session = open(worker, A, stuck(Language.JAVA));
        WorkerSession other = open(worker, A, stuck(Language.JAVA))) {
      assertThat(states()).hasSize(1);
      // One with the function, two on credit, and one in the host's queue.
      assertTakesUntilCancelled(session, 4);
      other.cancel();
    }
  }

  private static Udf.Builder stuck(Language language) {
    return language
        .function("Thread.sleep(600_000); return batch;", "while True: time.sleep(0.01)")
        .cancelTimeout(Duration.ofSeconds(30));
  }

  /** The session takes so many batches of 1 MiB from an endless source, and then no more. */
  private void assertTakesUntilCancelled(WorkerSession session, int batches) {
    Numbers endless = Numbers.endless(0, 1 << 17);
    AtomicInteger asked = new AtomicInteger();
    InputSource counted =
        () -> {
          asked.incrementAndGet();
          return endless.next();
        };
    Background<?> reader = Background.call(() -> session.pull(counted));
    eventually(() -> assertThat(asked).hasValue(batches));
    session.cancel();
    UdfException cancelled = reader.failure(UdfException.class);
    assertThat(cancelled.kind()).isEqualTo(Kind.CANCELLED);
    assertThat(cancelled).hasNoSuppressedExceptions();
    assertThat(asked).hasValue(batches);
  }

  @Test
  void textInPlaceOfHelloIsShownWhetherOrNotTheWorkerLives() {
    for (String then : List.of("exit 1", "exec sleep 600")) {
      UdfException failure = failureOf("echo 'Welcome to zombo.'; " + then);
      assertThat(failure.kind()).isEqualTo(Kind.WORKER_START);
      assertThat(failure.summary()).contains("wrote \"Welcome to zombo.\\n\"", "stderr");
    }
  }

  @Test
  void textRightAfterHelloOrDuringASessionIsShown() {
    for (String pause : List.of("", "", "", "sleep 1; ")) {
      UdfException failure =
          failureOf(HELLO.formatted(1) + pause + "echo '~~~~~~~~~~~~ debug'; cat >/dev/null");
      assertThat(failure.summary()).startsWith("f failed.").contains("\"~~~~~~~~~~~~ debug\\n\"");
    }
    eventually(() -> assertThat(Census.processes()).isEmpty());
  }

  @Test
  void aStartThatFailsSaysHow() {
    UdfException exited = failureOf("echo no such module >&2; exit 4");
    assertThat(exited.exitCode()).hasValue(4);
    assertThat(exited.lastOutput()).isEqualTo("no such module");
    assertThat(failureOf("exec sleep 600", Duration.ofMillis(300)).summary())
        .contains("did not answer on its stdout within 300 ms");
    assertThat(failureOf(HELLO.formatted(2) + "exec sleep 600").summary())
        .contains("chose version 2");
  }

  @Test
  void aWrongPropertyIsNamed() {
    for (String key : List.of("process.sharedMemory", "process.sharedMemoryBytes")) {
      UdfException failure =
          failure(() -> run(Language.PYTHON.worker().property(key, "1 MiB"), A, python(ECHO)));
      assertThat(failure.kind()).isEqualTo(Kind.INVALID_SPECIFICATION);
      assertThat(failure.summary()).contains(key);
    }
  }
}
