package io.udfdispatch.shuffle.service.merge;

import io.udfdispatch.shuffle.service.net.Refusal;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Map;
import org.apache.spark.network.server.OneForOneStreamManager;
import org.apache.spark.network.shuffle.ErrorHandler.BlockPushErrorHandler;
import org.apache.spark.network.shuffle.ExternalBlockHandler;
import org.apache.spark.network.shuffle.ExternalShuffleBlockResolver;
import org.apache.spark.network.shuffle.RemoteBlockPushResolver;
import org.apache.spark.network.shuffle.protocol.ExecutorShuffleInfo;
import org.apache.spark.network.shuffle.protocol.FinalizeShuffleMerge;
import org.apache.spark.network.util.MapConfigProvider;
import org.apache.spark.network.util.TransportConf;

/** The parts of Spark that receive, merge and serve blocks, with no recovery database. */
@SuppressWarnings("NullAway")
final class SparkLibrary implements AutoCloseable {
  /** The cache is keyed by path, so an id that is used again would get the old index. */
  private static final Map<String, String> SETTINGS =
      Map.of("spark.shuffle.push.server.mergedIndexCacheSize", "0");

  final TransportConf conf = new TransportConf("shuffle", new MapConfigProvider(SETTINGS));
  final ExternalBlockHandler handler;
  final RemoteBlockPushResolver merges;
  private final ExternalShuffleBlockResolver blocks;

  SparkLibrary() throws IOException {
    blocks = new ExternalShuffleBlockResolver(conf, null);
    merges = new RemoteBlockPushResolver(conf, null);
    handler = new ExternalBlockHandler(new OneForOneStreamManager(), blocks, merges);
  }

  void register(String applicationId, String executorId, Registration registration) {
    ExecutorShuffleInfo executor = registration.forSpark();
    blocks.registerExecutor(applicationId, executorId, executor);
    if (registration.merging().isPresent()) {
      merges.registerExecutor(applicationId, executor);
    }
  }

  /** Returns the encoded statuses. This works once for each merge. */
  ByteBuffer finalizeMerge(FinalizeShuffleMerge request) {
    try {
      return merges.finalizeShuffleMerge(request).toByteBuffer();
    } catch (RuntimeException e) {
      if (String.valueOf(e.getMessage())
          .contains(BlockPushErrorHandler.STALE_SHUFFLE_FINALIZE_SUFFIX)) {
        // In Spark's words, a coordinator would take this for an answer that was lost.
        throw new Refusal(
            "Merge %s of shuffle %s is gone: a later merge has replaced it, or it was removed."
                .formatted(request.shuffleMergeId, request.shuffleId));
      }
      throw e;
    }
  }

  /** Closes the application's merged files, and deletes none. */
  void forgetMerges(String applicationId) {
    merges.applicationRemoved(applicationId, /* cleanupLocalDirs= */ false);
  }

  void forgetExecutors(String applicationId) {
    blocks.applicationRemoved(applicationId, /* cleanupLocalDirs= */ false);
  }

  /**
   * Spark's library leaves one idle cleaner thread running. It ends with the class loader, when the
   * bundle is updated or uninstalled.
   */
  @Override
  public void close() {
    handler.close();
  }
}
