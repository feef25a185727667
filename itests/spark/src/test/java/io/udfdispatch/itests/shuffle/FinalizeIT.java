package io.udfdispatch.itests.shuffle;

import static io.udfdispatch.fixtures.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.udfdispatch.shuffle.MergeStatus;
import io.udfdispatch.shuffle.ShuffleMerge;
import io.udfdispatch.shuffle.coordinator.wire.Bitmap;
import io.udfdispatch.shuffle.coordinator.wire.ReducerStatus;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Our service's finalize, which can be repeated. */
class FinalizeIT extends ShuffleCase {
  @Test
  void requestsThatArriveAtOnceOrLaterAllGetTheSameAnswer() throws Exception {
    Service service = ours();
    SparkClient spark = executor(service);
    for (int shuffle = 0; shuffle < 30; shuffle++) {
      for (int reducer = 0; reducer < 10; reducer++) {
        spark.push(shuffle, 0, shuffle, reducer, "x");
      }
      ShuffleMerge merge = spark.merge(shuffle);

      List<CompletableFuture<List<MergeStatus>>> calls =
          Stream.generate(() -> coordinator.finalizeMerge(service.merger(), merge, PATIENT))
              .limit(8)
              .toList();

      List<MergeStatus> answer = spark.finalizeMerge(shuffle, 0);
      assertThat(answer).hasSize(10).endsWith(new ReducerStatus(9, Bitmap.of(shuffle), 1));
      assertThat(calls).map(SparkClient::await).allMatch(answer::equals);
      assertThat(spark.finalizeMerge(shuffle, 0)).isEqualTo(answer);
    }
  }

  @Test
  void theAnswerGoesWithItsShuffle() throws Exception {
    Service.Ours service = ours();
    SparkClient spark = executor(service);
    spark.pushSample();
    spark.finalizeMerge(0, 0);
    assertThat(service.api().applications().get(0).finalizedShuffles()).isEqualTo(1);

    spark.removeMerge(0, -1);

    await().until(() -> service.api().applications().get(0).finalizedShuffles() == 0);
    await().ignoreExceptions().until(() -> files().isEmpty());
    assertThat(failureOn(service, MERGE, PATIENT))
        .hasMessageContaining("Merge 0 of shuffle 0 is gone");
  }

  @Test
  void aLaterMergeReplacesTheAnswerAndAnEarlierOneDoesNot() throws Exception {
    Service service = ours();
    SparkClient spark = executor(service);
    spark.pushSample();
    spark.finalizeMerge(0, 0);

    spark.push(0, 1, 5, 0, "again");
    assertThat(failureOn(service, MERGE, PATIENT)).hasMessageContaining("is gone");
    List<MergeStatus> later = List.of(new ReducerStatus(0, Bitmap.of(5), 5));
    assertThat(spark.finalizeMerge(0, 1)).isEqualTo(later);

    assertThat(failureOn(service, MERGE, PATIENT)).hasMessageContaining("is gone");
    assertThatThrownBy(() -> spark.push(0, 0, 6, 0, "old")).hasMessageContaining("stale");
    spark.removeMerge(0, 0);
    assertThat(spark.finalizeMerge(0, 1)).isEqualTo(later);
  }

  @Test
  void aLaterAttemptReplacesAnEarlierOneWithItsAnswersAndFiles() throws Exception {
    Service service = ours();
    SparkClient first = opened(new SparkClient(service, APP, 1, null, Map.of()));
    first.register(root);
    first.pushSample();
    first.finalizeMerge(0, 0);

    SparkClient second = opened(new SparkClient(service, APP, 2, null, Map.of()));
    second.register(root);
    first.register(root);

    assertThat(files()).isEmpty();
    assertThat(failureOn(service, first.merge(0), PATIENT))
        .hasMessageContaining("for attempt 1 of the application app-1")
        .hasMessageContaining("have registered attempt 2");
    assertThat(second.finalizeMerge(0, 0)).isEmpty();
  }

  @Test
  void pastTheLimitOfKeptAnswersARefusalLosesNothing() throws Exception {
    Service service = ours(builder -> builder.set("shuffleAnswerBytes", 1));
    SparkClient spark = executor(service);
    List<MergeStatus> pushed = spark.pushSample();
    spark.finalizeMerge(1, 0);

    assertThat(failureOn(service, MERGE, PATIENT)).hasMessageContaining("shuffleAnswerBytes");
    assertThat(spark.finalizeMerge(1, 0)).isEmpty();

    spark.removeMerge(1, 0);
    assertThat(spark.finalizeMerge(0, 0)).isEqualTo(pushed);
  }
}
