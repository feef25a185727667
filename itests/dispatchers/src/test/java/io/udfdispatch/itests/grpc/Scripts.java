package io.udfdispatch.itests.grpc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.udfdispatch.api.Command;
import io.udfdispatch.api.Input;
import io.udfdispatch.api.InputBatch;
import io.udfdispatch.api.InputSource;
import io.udfdispatch.api.Udf;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.WorkerSession;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.itests.grpc.worker.Journal;
import io.udfdispatch.itests.grpc.worker.Script;
import io.udfdispatch.itests.grpc.worker.ScriptedWorker;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Specifications, functions and batches for the scripted worker. */
final class Scripts {
  static final int MIB = 1 << 20;
  static final String FUNCTION = "scripted-function";

  /** Has nothing yet, so a pull only waits for output. */
  static final InputSource SILENCE = () -> Input.AFTER_OUTPUT;

  private Scripts() {}

  static WorkerSpecification.Builder worker(Journal journal, String... options) {
    return worker(ClassArchive.flags(), journal, options);
  }

  static WorkerSpecification.Builder worker(
      List<String> flags, Journal journal, String... options) {
    List<String> arguments =
        Stream.concat(Stream.of(journal.file().toString()), Stream.of(options)).toList();
    return WorkerSpecification.builder()
        .runner(
            Command.of(Jvm.command(ScriptedWorker.class, flags.toArray(String[]::new)))
                .withArguments(arguments)
                .withEnvironment(Jvm.environment()))
        .initializationTimeout(Duration.ofSeconds(30));
  }

  static Udf.Builder udf(String script) {
    return udf(script, new byte[0]);
  }

  /** The long cancel time-out keeps a busy machine from turning an answer into none. */
  static Udf.Builder udf(String script, byte[] payload) {
    return Udf.builder("script", payload)
        .name(FUNCTION)
        .sessionConf(Script.KEY, script)
        .cancelTimeout(Duration.ofSeconds(30));
  }

  static ByteBuffer batch(int number, int size) {
    return ByteBuffer.wrap(Script.batch(number, size));
  }

  /** Batches of these sizes, numbered from 0. */
  static InputSource input(int... sizes) {
    return InputSource.of(
        IntStream.range(0, sizes.length)
            .mapToObj(i -> InputBatch.of(batch(i, sizes[i])))
            .iterator());
  }

  static int[] times(int count, int size) {
    return IntStream.range(0, count).map(i -> size).toArray();
  }

  /** Pulls to the end, and checks that the output is batches of these sizes, numbered from 0. */
  static void expect(WorkerSession session, InputSource input, int... sizes) {
    for (int i = 0; i < sizes.length; i++) {
      assertIntact(session.pull(input).orElseThrow(), i, sizes[i]);
    }
    assertThat(session.pull(input)).isEmpty();
  }

  static void assertIntact(ByteBuffer actual, int number, int size) {
    assertThat(actual.mismatch(batch(number, size)))
        .as("the first wrong byte of batch %d", number)
        .isEqualTo(-1);
  }

  /** Pulls until the session fails. */
  static UdfException failure(WorkerSession session, InputSource input) {
    return failure(
        () -> {
          while (session.pull(input).isPresent()) {
            // Only the failure matters.
          }
        });
  }

  static UdfException failure(Runnable call) {
    return assertThrows(UdfException.class, call::run);
  }
}
