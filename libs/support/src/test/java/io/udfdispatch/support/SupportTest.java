package io.udfdispatch.support;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SupportTest {
  @Test
  void theTimersThreadExistsOnlyWhileThereIsSomethingToTime() {
    Threads threads = new Threads("test");
    try (SystemTimer timer = new SystemTimer(threads)) {
      assertThat(threads.awaitEnd(Duration.ZERO)).isEmpty();

      Timer.Timeout far = timer.schedule(Duration.ofSeconds(Long.MAX_VALUE), () -> {});
      assertThat(threads.awaitEnd(Duration.ofMillis(1500))).containsExactly("udf-test-timer");
      far.cancel();
      assertThat(threads.awaitEnd(Duration.ofSeconds(30))).isEmpty();

      CompletableFuture<Thread> fired = new CompletableFuture<>();
      timer.schedule(Duration.ofMillis(1), () -> fired.complete(Thread.currentThread()));
      assertThat(fired.orTimeout(30, SECONDS).join().isDaemon()).isTrue();
    }
  }

  @Test
  void aDeadlineRunsItsCourseDespiteAnInterruptAndRestoresTheFlag() {
    Thread.currentThread().interrupt();

    assertThat(Deadline.after(Duration.ofMillis(20)).await(new CompletableFuture<>())).isFalse();
    assertThat(Thread.interrupted()).isTrue();
  }

  @Test
  void aTaskThatIsAddedFromInsideAnotherRunsAfterIt() {
    SerialQueue queue = new SerialQueue();
    List<String> order = new ArrayList<>();
    queue.add(
        () -> {
          queue.add(() -> order.add("inner"));
          queue.drain();
          order.add("outer");
        });

    queue.drain();

    assertThat(order).containsExactly("outer", "inner");
  }

  @Test
  void deletingAFolderFollowsNoLink(@TempDir Path root) throws IOException {
    Path kept = Files.createFile(Files.createDirectory(root.resolve("other")).resolve("kept"));
    Path folder = Files.createDirectories(root.resolve("ours/inner")).getParent();
    Files.createSymbolicLink(folder.resolve("link"), kept.getParent());

    Folders.delete(folder);
    Folders.delete(folder);

    assertThat(folder).doesNotExist();
    assertThat(kept).exists();
  }

  @Test
  void quantitiesAreNeverRounded() {
    assertThat(LongStream.of(0, 1024, 128 << 20, (128 << 20) + 1).mapToObj(Words::bytes))
        .containsExactly("0 bytes", "1 KiB", "128 MiB", "134,217,729 bytes");
    assertThat(
            LongStream.of(1500, 90_000, 600_000).mapToObj(Duration::ofMillis).map(Words::duration))
        .containsExactly("1500 ms", "90 s", "10 min");
  }

  @Test
  void theLongestSettingIsAUsableDeadline() {
    var soon = new CompletableFuture<>().completeOnTimeout(true, 20, MILLISECONDS);

    assertThat(Deadline.after(Duration.ofMillis(Long.MAX_VALUE)).await(soon)).isTrue();
  }
}
