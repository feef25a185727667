package io.udfdispatch.worker;

import static org.assertj.core.api.Assertions.assertThat;

import io.grpc.Channel;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.spark.udf.worker.Init;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A worker that cannot be restored says so. */
class RetirementIT {
  static final String RETIRE = "udfdispatch.retire";

  private static final String STUBBORN_THREAD =
      "Thread thread = new Thread(new java.util.concurrent.Semaphore(0)::acquireUninterruptibly, \"stubborn\"); thread.setDaemon(true); thread.start();";

  /** No clean-up looks at the filter of a logger. */
  private static final String LEAK =
      """
      var log = java.util.logging.Logger.getGlobal();
      var earlier = log.getFilter();
      byte[] weights = new byte[50 << 20];
      log.setFilter(entry -> earlier != null && weights.length > 0);
      """;

  @TempDir Path folder;

  private static Init.Builder function(String statements) {
    return Functions.batch(statements + " return batch;");
  }

  private static Map<String, String> run(Channel channel, Init.Builder function) {
    Call call = new Call(channel).send(function);
    call.expectAccepted();
    return call.numbers(1).finish().expectNumbers(1).expectFinished().getMetricsMap();
  }

  @Test
  void aStaticExecutorAndLargeStaticsAreFreedAfterEachSession() throws IOException {
    Init.Builder function =
        Functions.batch(
            "POOL.submit(() -> WEIGHTS[0]++).get(); return batch;",
            """
            static final byte[] WEIGHTS = new byte[50 << 20];
            static final java.util.concurrent.ExecutorService POOL = java.util.concurrent.Executors.newFixedThreadPool(2);
            public void close() {}
            """);
    try (WorkerProcess worker = WorkerProcess.start(folder, "-Xmx512m")) {
      for (int session = 0; session < 12; session++) {
        assertThat(run(worker.channel(), function)).doesNotContainKey(RETIRE);
      }
      worker.assertIdle();
    }
  }

  @Test
  void aLargeThreadLocalEndsWithTheFunctionsThread() throws IOException {
    Init.Builder function =
        Functions.batch(
            "MINE.set(this); return batch;",
            "static final ThreadLocal<Object> MINE = new ThreadLocal<>(); byte[] weights = new byte[140 << 20]; public void close() {}");
    try (WorkerProcess worker = WorkerProcess.start(folder, "-Xmx256m")) {
      assertThat(run(worker.channel(), function)).doesNotContainKey(RETIRE);
      assertThat(run(worker.channel(), function)).doesNotContainKey(RETIRE);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        STUBBORN_THREAD + "| left the thread \"stubborn\" running",
        "new ProcessBuilder(\"cat\").start(); | left a child process",
        "var timer = new javax.management.timer.Timer(); timer.start(); timer.addNotification(\"a\", \"b\", null, new Date(Long.MAX_VALUE / 4)); | left the thread \"Timer-",
        "System.load(Path.of(System.getProperty(\"java.home\"), \"lib\", System.mapLibraryName(\"rmi\")).toString()); | native library",
        "System.out.close(); | closed System.out",
        "try { System.loadLibrary(\"absent\"); } catch (LinkageError e) {} | native library"
      })
  void whatCannotBeUndoneIsTheReasonInEveryLaterTerminator(String statements, String reason)
      throws IOException {
    try (WorkerProcess worker = WorkerProcess.start(folder)) {
      assertThat(run(worker.channel(), function(statements)).get(RETIRE)).contains(reason);
      assertThat(worker.call().cancel().expectCancelled().getMetricsOrThrow(RETIRE))
          .contains(reason);
    }
  }

  @Test
  void asynchronousSocketsWorkInEachSession() throws IOException {
    Init.Builder function =
        function(
            """
            var loopback = new java.net.InetSocketAddress(java.net.InetAddress.getLoopbackAddress(), 0);
            try (var server = java.nio.channels.AsynchronousServerSocketChannel.open().bind(loopback);
                var client = java.nio.channels.AsynchronousSocketChannel.open()) {
              var accepted = new java.util.concurrent.CompletableFuture<java.io.Closeable>();
              server.accept(0, new java.nio.channels.CompletionHandler<java.nio.channels.AsynchronousSocketChannel, Integer>() {
                public void completed(java.nio.channels.AsynchronousSocketChannel peer, Integer unused) { accepted.complete(peer); }
                public void failed(Throwable thrown, Integer unused) { accepted.completeExceptionally(thrown); }
              });
              client.connect(server.getLocalAddress()).get();
              accepted.get().close();
            }
            """);
    try (WorkerProcess worker = WorkerProcess.start(folder)) {
      run(worker.channel(), function);
      run(worker.channel(), function);
    }
  }

  @Test
  void aRemovedLogHandlerThatMayBeClosedRetires() throws IOException {
    Path settings =
        Files.writeString(
            folder.resolve("logging.properties"),
            "handlers=java.util.logging.FileHandler\njava.util.logging.FileHandler.pattern="
                + folder.resolve("entries"));
    try (WorkerProcess worker =
        WorkerProcess.start(folder, "-Djava.util.logging.config.file=" + settings)) {
      Init.Builder reset = function("java.util.logging.LogManager.getLogManager().reset();");
      assertThat(run(worker.channel(), reset).get(RETIRE)).contains("log handlers");
    }
  }

  @Test
  void theSessionWaitsForQueuedTasksUntilTheyEndOrItIsCancelled() throws IOException {
    Init.Builder function =
        function(
                """
                var pool = java.util.concurrent.Executors.newSingleThreadExecutor();
                pool.submit(() -> {
                  Files.createFile(file(context, "busy"));
                  while (!Files.deleteIfExists(file(context, "go"))) Thread.sleep(10);
                  return pool.submit(file(context, "done").toFile()::mkdir);
                });
                """)
            .putSessionConf("folder", folder.toString());
    try (WorkerProcess worker = WorkerProcess.start(folder)) {
      Call call = worker.open(function).numbers(1).finish().expectNumbers(1);
      WorkerProcess.eventually(() -> worker.output().contains("waits for the tasks"));
      Files.createFile(folder.resolve("go"));
      assertThat(call.expectFinished().getMetricsMap()).doesNotContainKey(RETIRE);
      assertThat(folder.resolve("done")).exists();
      assertThat(worker.output()).containsOnlyOnce("udf-worker:");

      Files.delete(folder.resolve("busy"));
      call = worker.open(function).numbers(1).finish().expectNumbers(1);
      Functions.awaitFile(folder, "busy");
      assertThat(call.cancel().expectCancelled().getMetricsMap()).doesNotContainKey(RETIRE);
    }
  }

  @Test
  void whatTheWorkerItselfLoadsForItsFirstSessionsIsNoReason() throws IOException {
    try (WorkerProcess worker = WorkerProcess.start(folder)) {
      Call open = worker.open(Functions.identity());
      assertThat(run(worker.channel(), Functions.identity())).doesNotContainKey(RETIRE);
      assertThat(open.finish().expectFinished().getMetricsMap()).doesNotContainKey(RETIRE);
    }
  }

  @Test
  void aDefaultThatAnOpenSessionMayNeedStaysUntilThatEnds() throws IOException {
    String isFrench =
        "return numbers(context, Locale.getDefault() == Locale.CANADA_FRENCH ? 1 : 0);";
    try (WorkerProcess worker = WorkerProcess.start(folder)) {
      Call open =
          worker.open(
              Functions.batch(
                  isFrench,
                  "static { Locale.setDefault(Locale.CANADA_FRENCH); } public void close() {}"));
      assertThat(run(worker.channel(), Functions.identity()).get(RETIRE)).contains("locale");
      open.numbers(7).finish().expectNumbers(1).expectFinished();
      worker.open(Functions.batch(isFrench)).numbers(7).expectNumbers(0);
    }
  }

  @Test
  void runningOutOfMemoryOnAnyThreadRetires() throws IOException {
    String statements =
        "java.util.concurrent.Executors.newSingleThreadExecutor().submit(() -> new long[1 << 28]).get();";
    try (WorkerProcess worker = WorkerProcess.start(folder, "-Xmx64m")) {
      Call call = worker.open(function(statements)).numbers(1);
      call.expectError();
      assertThat(call.cancel().expectCancelled().getMetricsOrThrow(RETIRE))
          .contains("ran out of memory");
    }
  }

  @Test
  void anUnknownLeakRetiresBeforeAFunctionFails() throws IOException {
    try (WorkerProcess worker = WorkerProcess.start(folder, "-Xmx512m")) {
      String reason = null;
      while (reason == null) {
        reason = run(worker.channel(), function(LEAK)).get(RETIRE);
      }
      assertThat(reason).contains("cannot be freed");
    }
  }

  @Test
  void aStandingWorkerWarnsAndServesOnUntilALeakFailsAFunction() throws Exception {
    Path token = Files.writeString(folder.resolve("token"), "secret\n");
    String[] arguments = {"--listen", "unix:" + folder + "/w.sock", "--token-file", "" + token};
    try (WorkerProcess worker = new WorkerProcess(folder, List.of("-Xmx200m"), "", arguments)) {
      Channel channel = ProcessIT.authorized(worker.channel(), "Bearer secret");
      run(channel, function(STUBBORN_THREAD));
      assertThat(worker.output()).contains("\"stubborn\"", "serves on");
      run(channel, function(LEAK));

      Call call = new Call(channel).send(function(LEAK.replace("50 <<", "160 <<")));
      call.expectAccepted();
      assertThat(call.numbers(1).failure().getUser().getErrorClass()).isEqualTo("OutOfMemoryError");
      assertThat(worker.exitCode()).isOne();
      assertThat(worker.output()).contains("cannot be freed", "The worker stops");
    }
  }
}
