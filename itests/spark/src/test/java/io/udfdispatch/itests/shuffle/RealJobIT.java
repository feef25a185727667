package io.udfdispatch.itests.shuffle;

import static io.udfdispatch.fixtures.Patience.await;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.summingLong;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.udfdispatch.fixtures.Census;
import io.udfdispatch.shuffle.MergeOptions;
import io.udfdispatch.shuffle.ShuffleMerge;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.LongStream;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.executor.ShuffleReadMetrics;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.junit.jupiter.api.Test;
import scala.Tuple2;

class RealJobIT extends ShuffleCase {
  private static final int MAPS = 6;
  private static final int REDUCERS = 4;
  private static final String SECRET = "the application's secret";

  @Test
  void aSparkJobPushesToOurServiceAndReadsMergedBlocks() throws Exception {
    Service.Ours service = oursWithSecret(SECRET);
    Files.writeString(Path.of(System.getenv("SPARK_HOME"), "RELEASE"), "");
    List<Long> numbers = LongStream.range(0, 60_000).boxed().toList();
    List<ShuffleReadMetrics> reads = new CopyOnWriteArrayList<>();

    try (JavaSparkContext spark = new JavaSparkContext(conf(service))) {
      spark.sc().addSparkListener(new Reads(reads));
      // A block that is pushed before an executor has registered has nowhere to go.
      await().atMost(Duration.ofMinutes(3)).until(() -> executors(service) == 2);

      JavaPairRDD<Long, Long> sums = Job.sumByRemainder(spark, numbers);

      assertThat(Map.copyOf(sums.collectAsMap()))
          .isEqualTo(numbers.stream().collect(groupingBy(n -> n % 1000, summingLong(n -> n))));
      // Spark removes the shuffle of an RDD that is collected, so this one is used to the end.
      System.gc();
      await().until(() -> reads.size() == MAPS + REDUCERS);
      ShuffleMerge merge = ShuffleMerge.of(spark.sc().applicationId(), 0);
      // Spark's driver has finalized it, and our service answers again.
      MergeOptions options = patient().secret(SECRET).build();
      int merged =
          finalizeOn(service, merge, options).stream().mapToInt(it -> it.maps().size()).sum();
      assertThat(merged).isPositive();
      assertThat(reads.stream().mapToLong(ShuffleReadMetrics::remoteMergedBlocksFetched).sum())
          .isEqualTo(merged);
      assertThat(reads).allMatch(read -> read.mergedFetchFallbackCount() == 0);
      System.out.printf("%s of %s blocks were read merged.%n", merged, MAPS * REDUCERS);

      sums.rdd().cleanShuffleDependencies(/* blocking= */ true);

      await()
          .untilAsserted(
              () ->
                  assertThatThrownBy(() -> finalizeOn(service, merge, options))
                      .hasMessageContaining("Merge 0 of shuffle 0 is gone"));
      await()
          .ignoreExceptions()
          .until(() -> files().stream().noneMatch(name -> name.startsWith("shuffleMerged")));
    }
    await().until(() -> Census.processes().isEmpty());
  }

  private static int executors(Service.Ours service) {
    return service.api().applications().stream().mapToInt(it -> it.executors()).sum();
  }

  private SparkConf conf(Service service) {
    return new SparkConf()
        .setAppName("push")
        .setMaster(PushingCluster.MASTER)
        .set("spark.testing", "true")
        .set("spark.ui.enabled", "false")
        .set("spark.master.rest.enabled", "false")
        .set("spark.local.dir", root.toString())
        .set("spark.executor.memory", "512m")
        .set("spark.executor.extraJavaOptions", "-XX:TieredStopAtLevel=1")
        .set("spark.executor.extraClassPath", Service.Ours.jarOf(RealJobIT.class).toString())
        .set("spark.serializer", "org.apache.spark.serializer.KryoSerializer")
        .set("spark.authenticate", "true")
        .set("spark.authenticate.secret", SECRET)
        .set("spark.shuffle.service.enabled", "true")
        .set("spark.shuffle.service.port", Integer.toString(service.port()))
        .set("spark.shuffle.registration.timeout", "60s")
        .set("spark.shuffle.push.enabled", "true")
        .set("spark.shuffle.push.finalize.timeout", "120s")
        .set("spark.shuffle.push.results.timeout", "120s")
        .set("spark.shuffle.push.minShuffleSizeToWait", "0");
  }

  /** A class of its own, since the executors load it. */
  private static final class Job {
    private Job() {}

    static JavaPairRDD<Long, Long> sumByRemainder(JavaSparkContext spark, List<Long> numbers) {
      return spark
          .parallelize(numbers, MAPS)
          .mapToPair(number -> new Tuple2<>(number % 1000, number))
          .reduceByKey(Long::sum, REDUCERS);
    }
  }

  private static final class Reads extends SparkListener {
    private final List<ShuffleReadMetrics> reads;

    Reads(List<ShuffleReadMetrics> reads) {
      this.reads = reads;
    }

    @Override
    public void onTaskEnd(SparkListenerTaskEnd task) {
      reads.add(task.taskMetrics().shuffleReadMetrics());
    }
  }
}
