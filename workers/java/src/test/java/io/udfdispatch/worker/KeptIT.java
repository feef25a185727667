package io.udfdispatch.worker;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.udf.worker.Init;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A function that is constructed once, and kept from one session to the next. */
class KeptIT {
  private static final String MEMBERS =
      """
      final java.util.concurrent.ExecutorService pool = java.util.concurrent.Executors.newFixedThreadPool(1);
      final String name;
      long calls;
      public Tip(String name) throws Exception {
        this.name = name;
        pool.submit(() -> System.out.println("made " + name)).get();
        if (name.equals("changing")) System.setProperty("owner", name);
      }
      public void close() { System.out.println("closed " + name); }
      """;

  private WorkerProcess worker;

  @BeforeEach
  void start(@TempDir Path folder) throws IOException {
    worker = WorkerProcess.start(folder);
  }

  @AfterEach
  void stop() {
    worker.close();
  }

  private static Init.Builder counting(String name) {
    return Functions.batch("return numbers(context, ++calls);", MEMBERS)
        .putSessionConf("udfdispatch.param.name", name);
  }

  private long run(Init.Builder function) {
    Call call = worker.open(function).numbers(1).finish();
    long result = Numbers.values(call.expectData())[0];
    assertThat(call.expectFinished().getMetricsMap()).doesNotContainKey(RetirementIT.RETIRE);
    return result;
  }

  @Test
  void sessionsThatStartAtOnceConstructItOnce() throws IOException {
    List<Call> calls = Stream.generate(() -> worker.call().send(counting("a"))).limit(4).toList();
    calls.forEach(Call::expectAccepted);
    calls.forEach(call -> call.finish().expectFinished());
    run(Functions.identity());
    assertThat(List.of(run(counting("a")), run(counting("a")))).containsExactly(1L, 2L);
    assertThat(worker.output().lines()).containsExactly("made a");
  }

  @Test
  void withoutParametersOnlyTheAnnotationKeepsIt() {
    Init.Builder plain =
        Functions.batch("return numbers(context, ++calls);", "long calls; public void close() {}");
    Init.Builder kept =
        Functions.source(
            plain
                .getUdf()
                .getPayload()
                .toStringUtf8()
                .replace("public class", "@Kept public class"));
    assertThat(List.of(run(plain), run(plain), run(kept), run(kept)))
        .containsExactly(1L, 1L, 1L, 2L);
  }

  @Test
  void aPlainClassIsSharedOnlyBySessionsThatAskForIt() {
    Init.Builder plain =
        Functions.batch("return numbers(context, ++calls);", "long calls; public void close() {}");
    Init.Builder asking = plain.clone().putSessionConf("udfdispatch.keep-function", "always");
    assertThat(List.of(run(asking), run(asking), run(plain), run(asking)))
        .containsExactly(1L, 2L, 1L, 1L);
  }

  @Test
  void changedSourceReplacesIt() throws IOException {
    Init.Builder first = counting("a");
    first.getUdfBuilder().setName("Tip.java");
    Init.Builder second = first.clone();
    second
        .getUdfBuilder()
        .setPayload(first.getUdf().getPayload().concat(ByteString.copyFromUtf8(" ")));
    assertThat(List.of(run(first), run(first), run(second))).containsExactly(1L, 2L, 1L);
    assertThat(worker.output().lines()).containsExactly("made a", "closed a", "made a");
  }

  @Test
  void onlyAFewAreKeptAndTheRestAreClosedAtTheEnd() throws Exception {
    Stream.of("a", "b", "c", "d", "a", "e").forEach(name -> run(counting(name)));
    assertThat(worker.output().lines().filter(line -> line.startsWith("closed")))
        .containsExactly("closed b");
    worker.shutdown(false);
    assertThat(worker.exitCode()).isZero();
    assertThat(worker.output().lines().filter(line -> line.startsWith("closed"))).hasSize(5);
  }

  @Test
  void noOtherFunctionSeesTheDefaultsThatItHasChanged() throws IOException {
    assertThat(List.of(run(counting("changing")), run(counting("changing"))))
        .containsExactly(1L, 2L);
    assertThat(
            run(
                Functions.batch(
                    "return numbers(context, System.getProperty(\"owner\", \"\").length());")))
        .isZero();
    assertThat(worker.output().lines()).containsExactly("made changing", "closed changing");
  }
}
