package io.udfdispatch.worker;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.spark.udf.worker.FinishResponse;
import org.apache.spark.udf.worker.Init;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a function leaves is finished or undone, and the worker stays fit for the next. */
class CleanupIT extends SharedWorker {
  private static final String NO_CLOSE = "public void close() {}";

  private Init.Builder function(String body, String members) {
    return Functions.batch(body, members + NO_CLOSE).putSessionConf("folder", folder.toString());
  }

  /** Runs a function that returns one number, and expects no request to retire. */
  private long run(String body, String members) {
    Call call = worker.open(function(body, members)).numbers(1).finish();
    long result = Numbers.values(call.expectData())[0];
    FinishResponse end = call.expectFinished();
    assertThat(end.hasError()).isFalse();
    assertThat(end.getMetricsMap()).doesNotContainKey(RetirementIT.RETIRE);
    return result;
  }

  private void run(String statements) {
    run(statements + " return batch;", "");
  }

  private long evaluate(String expression) {
    return run("return numbers(context, " + expression + ");", "");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "java.util.concurrent.Executors.newFixedThreadPool(2).submit(task).get();",
        "java.util.concurrent.Executors.newScheduledThreadPool(1).scheduleAtFixedRate(task, 0, 1, java.util.concurrent.TimeUnit.HOURS);",
        "java.util.concurrent.Executors.newScheduledThreadPool(1).schedule(task, 1, java.util.concurrent.TimeUnit.HOURS);",
        "java.util.concurrent.Executors.newSingleThreadScheduledExecutor(work -> { Thread thread = new Thread(work); thread.setDaemon(true); return thread; }).schedule(task, 1, java.util.concurrent.TimeUnit.HOURS);",
        "var pool = java.util.concurrent.Executors.newFixedThreadPool(1, work -> { Thread thread = new Thread(work); thread.setDaemon(true); return thread; }); for (int n = 0; n < 3; n++) pool.submit(() -> { Thread.sleep(1_000_000); return 0; });",
        "new java.util.concurrent.ForkJoinPool(2).submit(task).get();",
        "new Timer().schedule(new TimerTask() { public void run() {} }, 1_000_000);",
        "Thread idle = new Thread(java.util.concurrent.locks.LockSupport::park); idle.setDaemon(true); idle.setContextClassLoader(null); idle.start();"
      })
  void poolsTimersAndDaemonsEnd(String start) {
    String count =
        "Thread.getAllStackTraces().keySet().stream().filter(thread -> thread.getName().matches(\"(pool|ForkJoinPool|Timer|Thread)-\\\\d.*\")).count()";
    long before = evaluate(count);
    run("Runnable task = () -> {}; " + start);
    assertThat(evaluate(count)).isEqualTo(before);
  }

  @Test
  void threadsQueuedTasksAndShutdownHooksFinishTheirWorkInThatOrder() throws IOException {
    String members =
        """
        static Runnable write(Path file, String word) {
          return () -> {
            try {
              Thread.sleep(100);
              Files.writeString(file, word, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
            } catch (Exception e) {
              e.printStackTrace();
            }
          };
        }
        """;
    String body =
        """
        Path log = file(context, "log");
        var pool = java.util.concurrent.Executors.newSingleThreadExecutor();
        new Thread(() -> {
          write(log, "thread ").run();
          pool.execute(write(log, "early "));
          pool.execute(write(log, "early "));
        }).start();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
          write(log, "hook ").run();
          pool.execute(write(log, "task "));
          pool.execute(write(log, "queued"));
        }));
        Files.createFile(file(context, "scratch")).toFile().deleteOnExit();
        return batch;
        """;
    run(body, members);
    assertThat(Files.readString(folder.resolve("log")))
        .isEqualTo("thread early early hook task queued");
    assertThat(folder.resolve("scratch")).doesNotExist();
  }

  @Test
  void noThreadOfTheJdkKeepsAnEndedFunctionAsItsContext() {
    run("new ProcessBuilder(\"true\").start().waitFor();");

    String holders =
        "Thread.getAllStackTraces().keySet().stream().filter(thread -> thread.getName().startsWith(\"process reaper\") && String.valueOf(thread.getContextClassLoader()).contains(\"Payload\")).count()";
    assertThat(evaluate(holders)).isZero();
  }

  @Test
  void theSharedPoolsOfTheJdkAreLeftAlone() {
    String body =
        """
        var later = java.util.concurrent.CompletableFuture.delayedExecutor(1, java.util.concurrent.TimeUnit.MILLISECONDS);
        long sum = java.util.stream.LongStream.range(0, 1000).parallel().sum();
        new ProcessBuilder("true").start().waitFor();
        return numbers(context, java.util.concurrent.CompletableFuture.supplyAsync(() -> sum, later).get());
        """;
    assertThat(run(body, "")).isEqualTo(499_500);
    assertThat(run(body, "")).isEqualTo(499_500);
  }

  @Test
  void asynchronousFilesWorkInEachSession() {
    String statements =
        """
        try (var channel = java.nio.channels.AsynchronousFileChannel.open(file(context, "data"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
          channel.write(java.nio.ByteBuffer.allocate(4), 0).get();
        }
        """;
    run(statements);
    run(statements);
  }

  @Test
  void logHandlersAndLevelsAreBackAfterAReset() {
    String state =
        "Objects.hash(List.of(java.util.logging.Logger.getLogger(\"\").getHandlers()), java.util.logging.Logger.getLogger(\"io.grpc\").getLevel())";
    long before = evaluate(state);
    run("java.util.logging.LogManager.getLogManager().reset();");
    assertThat(evaluate(state)).isEqualTo(before);
  }

  @Test
  void defaultsOfTheJvmAreRestored() {
    String state =
        """
        Objects.hash(System.in, System.out, System.err, TimeZone.getDefault().getID(), Locale.getDefault(),
            Locale.getDefault(Locale.Category.FORMAT), System.getProperty("rate"), System.getProperty("user.name"),
            java.net.Authenticator.getDefault(), Thread.getDefaultUncaughtExceptionHandler())
        """;
    long before = evaluate(state);
    run(
        """
        var silent = new java.io.PrintStream(java.io.OutputStream.nullOutputStream());
        System.setIn(new java.io.ByteArrayInputStream(new byte[0]));
        System.setOut(silent);
        System.setErr(silent);
        TimeZone.setDefault(TimeZone.getTimeZone("Pacific/Chatham"));
        Locale.setDefault(Locale.forLanguageTag("tr"));
        System.setProperty("rate", "2");
        System.clearProperty("user.name");
        java.net.Authenticator.setDefault(new java.net.Authenticator() {});
        Thread.setDefaultUncaughtExceptionHandler((thread, thrown) -> {});
        """);
    assertThat(evaluate(state)).isEqualTo(before);
  }

  @Test
  void eachSessionCanRegisterTheSameProviderBeanAndLogFile() throws IOException {
    String members =
        """
        public interface CountMBean { int getCount(); }
        public static class Count implements CountMBean { public int getCount() { return 1; } }
        """;
    String body =
        """
        java.lang.management.ManagementFactory.getPlatformMBeanServer()
            .registerMBean(new Count(), new javax.management.ObjectName("acme:type=Count"));
        var log = java.util.logging.Logger.getGlobal();
        log.setUseParentHandlers(false);
        log.addHandler(new java.util.logging.FileHandler(file(context, "log").toString(), true));
        log.info("one entry");
        return numbers(context, java.security.Security.addProvider(new java.security.Provider("Acme", "1", "") {}));
        """;
    assertThat(run(body, members)).isPositive();
    assertThat(run(body, members)).isPositive();
    assertThat(folder.toFile().list()).containsExactly("log");
    assertThat(Files.readAllLines(folder.resolve("log")))
        .filteredOn(line -> line.contains("one entry"))
        .hasSize(2);
  }

  @Test
  void theEndOfOneSessionLeavesTheThreadsAndHooksOfAnother() {
    String members =
        "static final java.util.concurrent.ExecutorService POOL = java.util.concurrent.Executors.newFixedThreadPool(1); boolean hooked;";
    String body =
        """
        if (!hooked) Runtime.getRuntime().addShutdownHook(new Thread(file(context, "ended").toFile()::mkdir));
        hooked = true;
        return POOL.submit(() -> batch).get();
        """;
    Path ended = folder.resolve("ended");
    Call open = worker.open(function(body, members)).numbers(1).expectNumbers(1);
    run("java.util.concurrent.Executors.newFixedThreadPool(1).submit(() -> {}).get();");
    open.numbers(2).expectNumbers(2);
    assertThat(ended).doesNotExist();
    assertThat(open.cancel().expectCancelled().getMetricsMap())
        .doesNotContainKey(RetirementIT.RETIRE);
    assertThat(ended).exists();
  }
}
