package io.udfdispatch.itests.shuffle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What our service deletes, and what it keeps its hands off. */
class FilesIT extends ShuffleCase {
  @Test
  void aRemovedApplicationsFilesGoAndNoOthers() throws Exception {
    Service.Ours service = ours();
    SparkClient finished = opened(new SparkClient(service, APP));
    Path blocks = Files.createDirectory(finished.register(root).resolve("00"));
    for (String name :
        List.of(
            "shuffle_0_0_0.data",
            "cache_3f2a-77_9c1b",
            "python-stream-1-2",
            "python_worker_log_1766620800000_1_3f2a-77_4711")) {
      Files.writeString(blocks.resolve(name), "block");
    }
    Files.writeString(blocks.resolve("notes.txt"), "not Spark's");
    finished.pushSample();
    SparkClient running = opened(new SparkClient(service, APP + "_0"));
    running.register(root);
    running.push(0, 0, 0, 0, "kept");

    assertThat(service.api().remove(APP)).isTrue();

    assertThat(files())
        .hasSize(4)
        .contains("notes.txt", "shuffleMerged_app-1_0_0_0_0.data")
        .noneMatch(name -> name.startsWith("shuffle_"));
    assertThat(failureOn(service, MERGE, PATIENT)).hasMessageContaining("app-1 is not known here");
    assertThat(service.api().remove(APP)).isFalse();
    running.finalizeMerge(0, 0);
    assertThat(running.fetchMerged(0, 0, 0)).isEqualTo("kept");
  }

  @Test
  void aNamesakeOfARemovedApplicationGetsItsOwnBlocks() throws Exception {
    Service.Ours service = ours();
    for (String text : List.of("short", "a longer block")) {
      SparkClient spark = opened(new SparkClient(service, APP));
      spark.register(root);
      spark.push(0, 0, 0, 0, text);
      spark.finalizeMerge(0, 0);

      assertThat(spark.fetchMerged(0, 0, 0)).isEqualTo(text);
      service.api().remove(APP);
    }
  }

  @Test
  void anIdleApplicationIsRemoved() throws Exception {
    Service.Ours service = ours(builder -> builder.set("shuffleIdleMillis", 10_000));
    SparkClient spark = opened(new SparkClient(service, APP));
    Path blocks = spark.register(root);
    spark.pushSample();
    assertThat(files()).isNotEmpty();

    await().atMost(Duration.ofMinutes(1)).until(() -> service.api().applications().isEmpty());

    assertThat(files()).isEmpty();
    assertThat(blocks).doesNotExist();
  }

  @Test
  void aStopDeletesMergedFilesAndLeavesTheExecutorsBlocks() throws Exception {
    Service service = ours();
    SparkClient spark = opened(new SparkClient(service, APP));
    Files.createFile(Files.createDirectory(spark.register(root).resolve("00")).resolve("rdd_1_1"));
    spark.pushSample();

    service.close();

    assertThat(files()).containsExactly("rdd_1_1");
  }

  @Test
  void aFolderOutsideTheServicesDirectoriesIsRefused(@TempDir Path outside) throws Exception {
    Service.Ours service = ours();
    SparkClient spark = opened(new SparkClient(service, APP));
    Path link = Files.createSymbolicLink(root.resolve("link"), outside);
    Files.createDirectory(outside.resolve("blocks"));

    for (String folder :
        List.of(
            outside.toString(),
            root.toString(),
            root + "/../" + outside.getFileName(),
            link.toString(),
            link + "/blocks",
            root + "/missing",
            "relative",
            "a\0b")) {
      assertThatThrownBy(() -> spark.register(folder, SparkClient.MANAGER))
          .hasStackTraceContaining("is no folder below the service's shuffleDirectories");
    }
    assertThat(service.api().applications()).isEmpty();
  }

  @Test
  void namesThatWouldLeaveAFolderAreRefused() throws Exception {
    Service service = ours();
    SparkClient spark = opened(new SparkClient(service, APP));
    String blocks = spark.register(root).toString();

    assertThatThrownBy(() -> spark.register(blocks, SparkClient.MANAGER + ":{\"mergeDir\":\"..\"}"))
        .hasStackTraceContaining("The shuffle manager must end like");
    assertThatThrownBy(() -> opened(new SparkClient(service, "../app")).register(root))
        .hasStackTraceContaining("An application's id must have 1 to 200 ASCII letters");
    Path other = Files.createFile(root.resolve("other"));
    Files.createDirectory(Path.of(blocks, "00"));
    String[] names = {"../../other"};
    assertThat(spark.client.removeBlocks("127.0.0.1", service.port(), "1", names).get()).isZero();
    assertThat(other).exists();
  }
}
