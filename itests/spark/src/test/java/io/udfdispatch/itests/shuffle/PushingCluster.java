package io.udfdispatch.itests.shuffle;

import java.util.List;
import org.apache.spark.SparkContext;
import org.apache.spark.deploy.LocalSparkCluster;
import org.apache.spark.scheduler.ExternalClusterManager;
import org.apache.spark.scheduler.SchedulerBackend;
import org.apache.spark.scheduler.TaskScheduler;
import org.apache.spark.scheduler.TaskSchedulerImpl;
import org.apache.spark.scheduler.cluster.StandaloneSchedulerBackend;
import org.apache.spark.storage.BlockManagerId;
import scala.Option;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;

/** Two executor processes on loopback. Of Spark's own cluster managers, only YARN names mergers. */
public final class PushingCluster implements ExternalClusterManager {
  static final String MASTER = "pushing-cluster";

  @Override
  public boolean canCreate(String master) {
    return master.equals(MASTER);
  }

  @Override
  public TaskScheduler createTaskScheduler(SparkContext spark, String master) {
    return new TaskSchedulerImpl(spark);
  }

  @Override
  public SchedulerBackend createSchedulerBackend(
      SparkContext spark, String master, TaskScheduler scheduler) {
    LocalSparkCluster cluster = LocalSparkCluster.apply(2, 1, 512, spark.getConf());
    int port = spark.getConf().getInt("spark.shuffle.service.port", 0);
    // Under a name that is not the executors' own, or they would read its files from the disk.
    BlockManagerId merger =
        BlockManagerId.apply("shuffle-push-merger", "localhost", port, Option.empty());
    return new StandaloneSchedulerBackend((TaskSchedulerImpl) scheduler, spark, cluster.start()) {
      @Override
      public Seq<BlockManagerId> getShufflePushMergerLocations(int partitions, int profile) {
        return CollectionConverters.asScala(List.of(merger)).toList();
      }

      @Override
      public void stop() {
        super.stop();
        cluster.stop();
      }
    };
  }

  @Override
  public void initialize(TaskScheduler scheduler, SchedulerBackend backend) {
    ((TaskSchedulerImpl) scheduler).initialize(backend);
  }
}
