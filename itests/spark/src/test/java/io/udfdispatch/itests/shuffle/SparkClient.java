package io.udfdispatch.itests.shuffle;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.udfdispatch.shuffle.MergeStatus;
import io.udfdispatch.shuffle.ShuffleMerge;
import io.udfdispatch.shuffle.coordinator.wire.Bitmap;
import io.udfdispatch.shuffle.coordinator.wire.ReducerStatus;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.spark.network.buffer.ManagedBuffer;
import org.apache.spark.network.buffer.NioManagedBuffer;
import org.apache.spark.network.sasl.SecretKeyHolder;
import org.apache.spark.network.shuffle.BlockFetchingListener;
import org.apache.spark.network.shuffle.BlockPushingListener;
import org.apache.spark.network.shuffle.ExternalBlockStoreClient;
import org.apache.spark.network.shuffle.MergeFinalizerListener;
import org.apache.spark.network.shuffle.protocol.ExecutorShuffleInfo;
import org.apache.spark.network.shuffle.protocol.MergeStatuses;
import org.apache.spark.network.util.MapConfigProvider;
import org.apache.spark.network.util.TransportConf;

/** Spark's real client, as an application's executor and driver use it. */
final class SparkClient implements AutoCloseable {
  static final String MANAGER = "org.apache.spark.shuffle.sort.SortShuffleManager";
  private static final String HOST = "127.0.0.1";

  record Secret(String text) implements SecretKeyHolder {
    @Override
    public String getSaslUser(String appId) {
      return "sparkSaslUser";
    }

    @Override
    public String getSecretKey(String appId) {
      return text;
    }
  }

  final ExternalBlockStoreClient client;
  private final String app;
  private final int port;
  private final int attempt;

  SparkClient(Service service, String app) {
    this(service, app, ShuffleMerge.NO_ATTEMPT, null, Map.of());
  }

  /** The secret may be null. */
  SparkClient(
      Service service, String app, int attempt, String secret, Map<String, String> settings) {
    this.app = app;
    this.attempt = attempt;
    port = service.port();
    client =
        new ExternalBlockStoreClient(conf(settings), new Secret(secret), secret != null, 30_000);
    client.init(app);
    client.setAppAttemptId(Integer.toString(attempt));
  }

  static TransportConf conf(Map<String, String> settings) {
    Map<String, String> all = new HashMap<>(settings);
    all.put("spark.shuffle.io.maxRetries", "0");
    return new TransportConf("shuffle", new MapConfigProvider(all));
  }

  /** Makes an executor's folders in the parent, and returns the one for its blocks. */
  Path register(Path parent) throws Exception {
    String merges = "merge_manager" + (attempt < 0 ? "" : "_" + attempt);
    Files.createDirectories(parent.resolve(merges).resolve("00"));
    Path blocks = Files.createTempDirectory(parent, "blockmgr-");
    register(
        blocks.toString(),
        MANAGER + ":{\"mergeDir\":\"%s\",\"attemptId\":\"%s\"}".formatted(merges, attempt));
    return blocks;
  }

  void register(String folder, String manager) throws Exception {
    client.registerWithShuffleServer(
        HOST, port, "1", new ExecutorShuffleInfo(new String[] {folder}, 1, manager));
  }

  /** Waits for the service to take the block. */
  void push(int shuffle, int merge, int map, int reducer, String text) {
    CompletableFuture<String> pushed = new CompletableFuture<>();
    client.pushBlocks(
        HOST,
        port,
        new String[] {"shufflePush_%s_%s_%s_%s".formatted(shuffle, merge, map, reducer)},
        new ManagedBuffer[] {new NioManagedBuffer(ByteBuffer.wrap(text.getBytes(UTF_8)))},
        new BlockPushingListener() {
          @Override
          public void onBlockPushSuccess(String block, ManagedBuffer data) {
            pushed.complete(block);
          }

          @Override
          public void onBlockPushFailure(String block, Throwable failure) {
            pushed.completeExceptionally(failure);
          }
        });
    await(pushed);
  }

  /** Pushes three blocks of shuffle 0, and returns what a finalize should then answer. */
  List<MergeStatus> pushSample() {
    push(0, 0, 0, 0, "ab");
    push(0, 0, 2, 0, "cde");
    push(0, 0, 1, 1, "f");
    return List.of(new ReducerStatus(0, Bitmap.of(0, 2), 5), new ReducerStatus(1, Bitmap.of(1), 1));
  }

  List<MergeStatus> finalizeMerge(int shuffle, int merge) {
    CompletableFuture<MergeStatuses> answer = new CompletableFuture<>();
    client.finalizeShuffleMerge(
        HOST,
        port,
        shuffle,
        merge,
        new MergeFinalizerListener() {
          @Override
          public void onShuffleMergeSuccess(MergeStatuses statuses) {
            answer.complete(statuses);
          }

          @Override
          public void onShuffleMergeFailure(Throwable failure) {
            answer.completeExceptionally(failure);
          }
        });
    MergeStatuses all = await(answer);
    return IntStream.range(0, all.reduceIds.length)
        .<MergeStatus>mapToObj(
            i ->
                new ReducerStatus(
                    all.reduceIds[i], Bitmap.of(all.bitmaps[i].toArray()), all.sizes[i]))
        .sorted(Comparator.comparing(MergeStatus::reduceId))
        .toList();
  }

  /** The first chunk of a reducer's merged block. */
  String fetchMerged(int shuffle, int merge, int reducer) {
    return fetch(
        "shuffle-push-merger", "shuffleChunk_%s_%s_%s_0".formatted(shuffle, merge, reducer));
  }

  String fetch(String executor, String name) {
    CompletableFuture<String> text = new CompletableFuture<>();
    client.fetchBlocks(
        HOST,
        port,
        executor,
        new String[] {name},
        new BlockFetchingListener() {
          @Override
          public void onBlockFetchSuccess(String block, ManagedBuffer data) {
            try {
              text.complete(UTF_8.decode(data.nioByteBuffer()).toString());
            } catch (IOException e) {
              text.completeExceptionally(e);
            }
          }

          @Override
          public void onBlockFetchFailure(String block, Throwable failure) {
            text.completeExceptionally(failure);
          }
        },
        null);
    return await(text);
  }

  void removeMerge(int shuffle, int merge) {
    client.removeShuffleMerge(HOST, port, shuffle, merge);
  }

  ShuffleMerge merge(int shuffle) {
    return new ShuffleMerge(app, attempt, shuffle, 0);
  }

  static <T> T await(CompletableFuture<T> future) {
    return future.orTimeout(60, SECONDS).join();
  }

  @Override
  public void close() {
    client.close();
  }
}
