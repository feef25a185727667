package io.udfdispatch.itests.lifetime;

import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.api.Command;
import io.udfdispatch.api.PoolStatus;
import io.udfdispatch.api.PoolStatus.State;
import io.udfdispatch.api.Udf;
import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.api.WorkerSession;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.fixtures.Background;
import io.udfdispatch.fixtures.Census;
import io.udfdispatch.fixtures.Numbers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PoolsIT extends OnPlatform {
  @ParameterizedTest
  @CsvSource({
    "maxWorkerBytes, 419430400",
    "retireAboveBytes, 262144000",
    "maxWorkerUses, 10",
    "maxWorkerAgeMillis, 1"
  })
  void aFunctionThatKeepsMemoryFailsNoCall(String setting, long value) {
    settings.set(setting, value);
    String leak = "sys.kept = [getattr(sys, 'kept', None), b'x' * (20 << 20)]\n" + PID;
    int calls = setting.equals("maxWorkerAgeMillis") ? 4 : 30;

    assertThat(Stream.generate(() -> run(leak).get(0)).limit(calls).distinct().count())
        .isBetween(2L, 8L);
  }

  @Test
  void aWorkerBehindAWrapperRetiresBySizeToo() {
    settings.set("retireAboveBytes", 200 << 20);
    List<String> words = Workers.python().build().runner().orElseThrow().words();
    var wrapped =
        Workers.python().runner(Command.of("sh", "-c", "\"$@\"; exit", "sh").withArguments(words));
    Udf.Builder large = python("sys.kept = b'x' * (300 << 20)\n" + PID);

    assertThat(run(wrapped, A, large)).isNotEqualTo(run(wrapped, A, large));
  }

  @Test
  void fiftyScopesAreServedUnderACapOfEightAndNoneIsLeftAfterTheIdleTime() {
    settings.set("maxWorkers", 8).set("workerIdleMillis", 1000).set("maxWorkerWaitMillis", 240_000);
    var callers =
        IntStream.range(0, 50)
            .mapToObj(
                n ->
                    Background.call(
                        () -> run(Workers.python(), WorkerScope.named("s" + n), python(PID))))
            .toList();

    long most = 0;
    while (!callers.stream().allMatch(Background::isDone)) {
      // Of those that were listed, any that still runs afterwards ran at one moment.
      List<ProcessHandle> listed = ProcessHandle.current().children().toList();
      most =
          Math.max(
              most,
              listed.stream()
                  .filter(child -> child.info().commandLine().orElse("").contains("udf_worker.py"))
                  .count());
      LockSupport.parkNanos(20_000_000);
    }

    assertThat(most).isEqualTo(8);
    assertThat(callers.stream().map(Background::get).distinct()).hasSize(50);
    eventually(() -> assertThat(Census.processes()).isEmpty());
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anAbandonedStreamLeavesNoRowsForTheNextFunctionOnAPoolOfOne(boolean inJava) {
    settings.set("maxWorkers", 1).set("cancelTimeoutMillis", 30_000);
    WorkerSpecification.Builder worker = inJava ? Workers.java() : Workers.python();
    // From source, so that a small heap also shows that 400 compilations leave nothing.
    Udf.Builder echo = inJava ? java("return batch;") : python(ECHO);
    Udf.Builder firstRow =
        inJava ? java("batch.setRowCount(1); return batch;") : python("return batch.slice(0, 1)");

    for (long round = 0; round < 200; round++) {
      try (WorkerSession abandoned = open(worker, A, echo)) {
        assertThat(abandoned.pull(new Numbers(1_000_000, 100, 1000))).isPresent();
      }
      assertThat(drain(open(worker, A, firstRow), new Numbers(round, 2, 10)))
          .containsExactly(round, round + 10);
    }

    assertThat(Workers.of(manager())).extracting(PoolStatus.Worker::uses).containsExactly(400L);
  }

  @Test
  void oneScopeSeesNothingThatAnotherHasChanged() {
    var worker = Workers.python().property("pool.spareWorkers", "1");
    String look =
        "return answer(hasattr(sys, 'secret'), 'SECRET' in os.environ, os.getcwd() == '/')";

    run(worker, A, python("sys.secret = os.environ['SECRET'] = 'x'; os.chdir('/')\n" + ECHO));

    // The variable and the folder are restored even for the same scope.
    assertThat(run(worker, A, python(look))).containsExactly(1L, 0L, 0L);
    assertThat(run(worker, B, python(look))).containsExactly(0L, 0L, 0L);
  }

  @Test
  void releaseCancelsAScopesSessionsAndFreesItsWorkersAndNoOthers() {
    List<Long> other = run(Workers.python(), B, python(PID));
    WorkerSession busy = open(Workers.python(), A, python(ECHO));
    run(PID);
    run(Workers.python().property("acme.only", "a"), A, python(PID));

    manager().release(A);

    assertThat(failure(() -> drain(busy, new Numbers(0, 1, 1))))
        .hasMessageContaining("scope a was released");
    eventually(() -> assertThat(states()).containsExactly(State.IDLE));
    assertThat(manager().snapshot().dispatchers()).hasSize(1);
    assertThat(run(Workers.python(), B, python(PID))).isEqualTo(other);
  }

  @Test
  void aSecondSessionOnAPoolOfOneGetsAnErrorAndNoDeadlock() {
    settings.set("maxWorkers", 1).set("maxWorkerWaitMillis", 200);
    WorkerSession first = open(Workers.python(), A, python(ECHO));

    assertThat(failure(() -> run(ECHO))).hasMessageContainingAll("has 1 busy", "1 by the scope a");
    assertThat(drain(first, new Numbers(7, 1, 1))).containsExactly(7L);
  }

  @Test
  void numericThreadPoolsGetTheWorkersShareUnlessTheUserHasSetThem() {
    // Arrow's pool and NumPy's OpenBLAS read these.
    String sizes = "return answer(pa.cpu_count(), int(os.environ.get('OPENBLAS_NUM_THREADS', 0)))";
    long processors = Runtime.getRuntime().availableProcessors();
    settings.set("maxWorkers", processors);
    Command runner = Workers.python().build().runner().orElseThrow();

    assertThat(run(sizes)).containsExactly(1L, 1L);
    assertThat(run(Workers.python().property("pool.maxWorkers", "1"), A, python(sizes)))
        .containsExactly(processors, processors);
    assertThat(
            run(
                Workers.python().runner(runner.withEnvironment(Map.of("OMP_NUM_THREADS", "5"))),
                A,
                python(sizes)))
        .containsExactly(5L, 0L);
  }

  @Test
  void aWarmWorkerRunsTheNewCodeOfAnEditedFileAndOfTheModuleBesideIt() throws IOException {
    Set<Long> workers = new HashSet<>();
    for (long version = 1; version <= 3; version++) {
      Files.writeString(folder.resolve("helper.py"), "VERSION = " + version);
      String source =
          source("import helper\nreturn answer(" + version + ", helper.VERSION, os.getpid())");
      Path file = Files.writeString(folder.resolve("f.py"), source);

      List<Long> answer =
          run(
              Workers.python(),
              A,
              Workers.pythonFunction(source)
                  .sessionConf("udfdispatch.python.file", file.toString()));

      assertThat(answer).startsWith(version, version);
      workers.add(answer.get(2));
    }
    assertThat(workers).hasSize(1);
  }
}
