package io.udfdispatch.functions;

import static io.udfdispatch.fixtures.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.fixtures.Background;
import io.udfdispatch.fixtures.Census;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Deadlines, cancels, limits, and what a handle holds. */
class CallsIT extends OnPlatform {
  /** Leaves a file when it starts a call, and then runs the call's own code. */
  private static final String RUNS_CODE =
      """
      def f(code: str, log: str):
          if code != "0":
              with open(log, "a") as file: print(code, file=file)
          exec(code)
          return os.getpid()
      """;

  private static final String HANG = "time.sleep(600)";

  private FunctionBuilder runningCode() {
    return python(RUNS_CODE).parameter("log", log()).workers(1);
  }

  private Path log() {
    return folder.resolve("log");
  }

  private void awaitStartOf(String code) {
    await().until(() -> Files.exists(log()) && Files.readAllLines(log()).contains(code));
  }

  private FunctionHandle<String, Long> warm(FunctionBuilder builder) {
    FunctionHandle<String, Long> handle = open(builder, String.class, Long.class);
    handle.callAll(Collections.nCopies(2000, "0"));
    // From here on, a lone caller runs its call on its own thread.
    IntStream.range(0, 200).forEach(call -> handle.call("0"));
    return handle;
  }

  /** These travel in one batch, since they wait together behind a call that takes a moment. */
  private List<CompletableFuture<Long>> together(
      FunctionHandle<String, Long> handle, String... codes) throws Exception {
    Path gate = folder.resolve("gate");
    String waiting = "while not os.path.exists('" + gate + "'): time.sleep(0.01)";
    var first = handle.callAsync(waiting);
    awaitStartOf(waiting);
    var calls = Stream.of(codes).map(handle::callAsync).toList();
    Files.createFile(gate);
    first.join();
    return calls;
  }

  @Test
  void anErrorHasItsTracebackAndTheFunctionStaysLoaded() {
    var handle = warm(runningCode());
    long worker = handle.call("0");
    UdfException failure = failure(() -> handle.call("1 / 0"));
    assertThat(failure.errorClass()).contains("ZeroDivisionError");
    assertThat(failure.traceback().orElseThrow())
        .contains("f.py", "exec(code)")
        .doesNotContain("_worker");
    assertThat(failure(() -> handle.call("exit(3)"))).hasMessageContaining("sys.exit(3)");
    assertThat(failure(() -> handle.callAll(List.of("0", "0", "[][0]"))))
        .hasMessageContaining("index 2");
    assertThat(handle.call("0")).isEqualTo(worker);
  }

  @Test
  void afterADeathOrAReleaseTheNextCallWorksAndNoneIsRepeated() throws Exception {
    var handle = warm(runningCode());
    assertThat(failure(() -> handle.call("os._exit(1)")).kind()).isEqualTo(Kind.WORKER_DIED);
    ProcessHandle.of(handle.call("0")).orElseThrow().destroyForcibly();
    await().pollInterval(Duration.ofMillis(5)).until(() -> activity.workers.size() == 2);
    long third = handle.call("0");
    platform.manager().release(WorkerScope.DEFAULT);
    assertThat(handle.call("0")).isNotEqualTo(third);
    assertThat(Files.readAllLines(log())).containsExactly("os._exit(1)");
  }

  private FunctionBuilder onColumns() {
    String source =
        RUNS_CODE.replace("def f", "def one")
            + "def f(codes: pa.Array, log: str): return [one(code, log) for code in codes.to_pylist()]";
    return python(source).parameter("log", log()).workers(1).batched();
  }

  @Test
  void aBatchThatFailsIsNotRunAgainUnlessThatIsSafe() throws Exception {
    var calls = together(open(onColumns(), String.class, Long.class), "1", "1 / 0");
    assertThat(failure(calls.get(0)))
        .hasMessageContainingAll("ZeroDivisionError", "one of 2 calls", "repeatable()");
    assertThat(Files.readAllLines(log())).containsOnlyOnce("1");
  }

  @Test
  void withRepeatableOnlyTheCauseFails() throws Exception {
    var handle = open(onColumns().repeatable(), String.class, Long.class);
    var calls = together(handle, "1", "os._exit(1)", "1 / 0", "2");
    assertThat(calls.get(0).join()).isNotEqualTo(calls.get(3).join());
    assertThat(failure(calls.get(1)).kind()).isEqualTo(Kind.WORKER_DIED);
    assertThat(failure(calls.get(2)).errorClass()).contains("ZeroDivisionError");
  }

  @Test
  void oneDeadlineCoversTheWaitAndTheRun() throws Exception {
    var handle = warm(runningCode().timeout(Duration.ofSeconds(3)));
    Background<Long> running = Background.call(() -> handle.call(HANG));
    awaitStartOf(HANG);
    var waiting = handle.callAsync("'late'");
    assertThat(running.failure(UdfException.class)).hasMessageContaining("It may have run");
    assertThat(failure(waiting)).hasMessageContainingAll("3 s", "It has not run");
    assertThat(handle.call("0")).isPositive();
    assertThat(Files.readAllLines(log())).containsExactly(HANG);
  }

  @Test
  void aCallThatHangsTakesNoneOfItsBatchWithIt() throws Exception {
    var handle = warm(runningCode().workers(2));
    var calls =
        IntStream.range(1, 1000).mapToObj(n -> handle.callAsync(n == 500 ? HANG : "" + n)).toList();
    assertThat(calls).filteredOn(call -> call != calls.get(499)).allMatch(call -> call.join() > 0);
    assertThat(calls.get(499).cancel(true)).isTrue();
    assertThat(Files.readAllLines(log())).hasSize(999).doesNotHaveDuplicates();
  }

  @Test
  void underOverloadCallsAreStillAnswered() throws Exception {
    var handle = open(runningCode().timeout(Duration.ofSeconds(1)), String.class, Long.class);
    List<CompletableFuture<Long>> calls = new ArrayList<>();
    for (int call = 0; call < 400; call++) {
      calls.add(handle.callAsync("time.sleep(0.05)"));
      Thread.sleep(10);
    }
    handle.close();
    assertThat(calls).anyMatch(CompletableFuture::isCompletedExceptionally);
    assertThat(calls.subList(200, 350)).anyMatch(call -> !call.isCompletedExceptionally());
  }

  @Test
  void aCallOutlastsThePoolsOwnWait() {
    var handle = open(runningCode().scope(WorkerScope.named("one")), String.class, Long.class);
    platform.manager().release(WorkerScope.named("one"));
    platform.set("maxWorkers", 1);
    var busy = warm(runningCode()).callAsync("time.sleep(2)");
    awaitStartOf("time.sleep(2)");
    platform.set("maxWorkerWaitMillis", 100);
    assertThat(handle.call("0")).isNotEqualTo(busy.join());
  }

  @Test
  void callbacksThatWaitForFurtherCallsDoNotWaitForEachOther() {
    var handle = warm(runningCode());
    var calls =
        Stream.generate(
                () ->
                    handle
                        .callAsync("time.sleep(0.001)")
                        .thenApply(first -> handle.callAsync("0").join()))
            .limit(300)
            .toList();
    assertThat(calls).allMatch(call -> call.join() > 0);
  }

  @Test
  void aCallThatRacesCloseStillEnds() {
    FunctionBuilder builder = runningCode();
    for (int round = 0; round < 30; round++) {
      var handle = builder.open(String.class, Long.class);
      var call = CompletableFuture.supplyAsync(() -> handle.callAsync("0")).thenCompose(own -> own);
      LockSupport.parkNanos(10_000L * round);
      handle.close();
      await().pollDelay(Duration.ZERO).until(call::isDone);
    }
  }

  @Test
  void aCancelStopsARunningCallAndKeepsAWaitingOneFromRunning() throws Exception {
    var handle = warm(runningCode());
    long worker = handle.call("0");
    var running = handle.callAsync("while True: pass");
    awaitStartOf("while True: pass");
    var waiting = handle.callAsync("'never'");
    assertThat(waiting.cancel(true) && running.cancel(true)).isTrue();
    assertThat(handle.call("0")).isEqualTo(worker);
    assertThat(Files.readAllLines(log())).hasSize(1);
  }

  @Test
  void anInterruptCancelsACall() {
    var handle = warm(runningCode());
    Background<Long> caller = Background.call(() -> handle.call(HANG));
    awaitStartOf(HANG);
    caller.interrupt();
    assertThat(caller.failure(UdfException.class).kind()).isEqualTo(Kind.CANCELLED);
    assertThat(caller.endedInterrupted()).isTrue();
    assertThat(handle.call("0")).isPositive();
  }

  @Test
  void aFullQueueRefusesAtOnceAndCancelledCallsMakeRoom() {
    var handle = warm(runningCode());
    var running = handle.callAsync(HANG);
    awaitStartOf(HANG);
    List<CompletableFuture<Long>> calls = new ArrayList<>();
    IntStream.range(0, 65_536).forEach(call -> calls.add(handle.callAsync("0")));
    assertThat(calls).noneMatch(CompletableFuture::isDone);
    var refused = handle.callAsync("0");
    assertThat(refused).isDone();
    assertThat(failure(refused).kind()).isEqualTo(Kind.LIMIT);
    calls.subList(1, 1000).forEach(call -> call.cancel(false));
    await().until(() -> !handle.callAsync("0").isDone());
    running.cancel(false);
    assertThat(calls.get(0).join()).isEqualTo(calls.get(65_535).join());
  }

  @Test
  void aCallbackMayBlockAndCallTheHandle() throws Exception {
    var handle = open(onColumns(), String.class, Long.class);
    CountDownLatch all = new CountDownLatch(8);
    Path gate = folder.resolve("open");
    var first = handle.callAsync("while not os.path.exists('" + gate + "'): time.sleep(0.01)");
    var names =
        Stream.generate(() -> handle.callAsync("0"))
            .limit(8)
            .map(
                call ->
                    call.thenApply(
                        worker -> {
                          all.countDown();
                          await().until(() -> all.getCount() == 0);
                          return handle.call("0") > 0 ? Thread.currentThread().getName() : "";
                        }))
            .toList();
    Files.createFile(gate);
    first.join();
    await().until(() -> names.stream().allMatch(CompletableFuture::isDone));
    assertThat(names).map(CompletableFuture::join).containsOnly("udf-functions-callbacks");
  }

  @Test
  void slowCallsSpreadOverTheWorkersEachOfWhichLoadsOnce() throws Exception {
    String source =
        """
        class f:
            def __init__(self, log: str):
                with open(log, "a") as file: print(os.getpid(), file=file)
            def __call__(self, n: int): return time.sleep(0.02) or os.getpid()
        """;
    var handle = open(python(source).parameter("log", log()).workers(3), Integer.class, Long.class);
    await()
        .until(() -> handle.callAll(Collections.nCopies(90, 0)).stream().distinct().count() == 3);
    assertThat(Files.readAllLines(log())).hasSize(3).doesNotHaveDuplicates();
    assertThat(workers()).hasSize(3);
  }

  @Test
  void aLoneCallThatWaitsForALoadStartsOneWorker() {
    var handle =
        open(python("time.sleep(0.5)\ndef f(n: int): return n").workers(4), Long.class, Long.class);
    platform.manager().release(WorkerScope.DEFAULT);
    assertThat(handle.call(1L)).isEqualTo(1);
    assertThat(activity.starts).hasSize(2);
  }

  @Test
  void anIdleHandleHoldsNoThreadAndNoWorkerAgainstAnotherScope() {
    platform.set("maxWorkers", 1);
    var one = warm(runningCode().scope(WorkerScope.named("one")));
    var other = warm(runningCode().scope(WorkerScope.named("other")));
    assertThat(one.call("0")).isNotEqualTo(other.call("0"));
    await()
        .until(() -> Census.threads().stream().noneMatch(name -> name.contains("udf-functions")));
    assertThat(platform.manager().snapshot().sessions()).isEmpty();
    assertThat(activity.sessions).isNotEmpty().allMatch(session -> session.failure().isEmpty());
  }

  @Test
  void closeWaitsForTheCallsUnderWayAndRefusesNewOnes() {
    var handle = warm(runningCode());
    var calls = Stream.generate(() -> handle.callAsync("time.sleep(0.1)")).limit(3).toList();
    handle.close();
    assertThat(calls).allMatch(call -> call.isDone() && call.join() > 0);
    assertThat(failure(() -> handle.call("0"))).hasMessageContaining("is closed");
  }

  @Test
  void anInterruptedCloseCancels() {
    var handle = warm(runningCode());
    var call = handle.callAsync(HANG);
    Thread.currentThread().interrupt();
    handle.close();
    assertThat(Thread.interrupted()).isTrue();
    assertThat(failure(call).kind()).isEqualTo(Kind.CANCELLED);
  }

  @Test
  void callsFailWithoutAWaitOnceThePlatformHasClosed() {
    var handle = warm(runningCode().timeout(Duration.ofHours(1)));
    platform.close();
    assertThat(failure(() -> handle.call("0")).kind()).isEqualTo(Kind.UNAVAILABLE);
  }
}
