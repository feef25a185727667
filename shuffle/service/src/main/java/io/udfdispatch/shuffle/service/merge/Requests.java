package io.udfdispatch.shuffle.service.merge;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.udfdispatch.shuffle.service.net.Bodies;
import io.udfdispatch.shuffle.service.net.Refusal;
import io.udfdispatch.support.Timer;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.spark.network.client.RpcResponseCallback;
import org.apache.spark.network.client.StreamCallbackWithID;
import org.apache.spark.network.client.TransportClient;
import org.apache.spark.network.server.RpcHandler;
import org.apache.spark.network.server.StreamManager;
import org.apache.spark.network.shuffle.RemoteBlockPushResolver;
import org.apache.spark.network.shuffle.protocol.AbstractFetchShuffleBlocks;
import org.apache.spark.network.shuffle.protocol.BlockTransferMessage;
import org.apache.spark.network.shuffle.protocol.DiagnoseCorruption;
import org.apache.spark.network.shuffle.protocol.FinalizeShuffleMerge;
import org.apache.spark.network.shuffle.protocol.GetLocalDirsForExecutors;
import org.apache.spark.network.shuffle.protocol.OpenBlocks;
import org.apache.spark.network.shuffle.protocol.PushBlockStream;
import org.apache.spark.network.shuffle.protocol.RegisterExecutor;
import org.apache.spark.network.shuffle.protocol.RemoveBlocks;
import org.apache.spark.network.shuffle.protocol.RemoveShuffleMerge;
import org.apache.spark.network.util.TransportConf;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Answers registrations and finalizes, and hands all else to Spark once it is checked. */
public final class Requests extends RpcHandler implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Requests.class);

  private final SparkLibrary spark = new SparkLibrary();
  private final Applications applications;
  private final Supplier<List<Path>> roots;

  /**
   * Starts with no applications.
   *
   * @param roots the folders below which executors may keep their files
   * @param mostAnswerBytes past this, no further merge is finalized
   */
  public Requests(Supplier<List<Path>> roots, LongSupplier mostAnswerBytes, Timer timer)
      throws IOException {
    this.roots = roots;
    applications = new Applications(spark, mostAnswerBytes, timer);
  }

  public Applications applications() {
    return applications;
  }

  public TransportConf conf() {
    return spark.conf;
  }

  @Override
  public void receive(TransportClient client, ByteBuffer bytes, RpcResponseCallback callback) {
    refusing(client, callback::onFailure, () -> answer(client, bytes, callback));
  }

  private void answer(TransportClient client, ByteBuffer bytes, RpcResponseCallback callback) {
    if (bytes.get(bytes.position()) == Bodies.REMOVE_APPLICATION) {
      String id = UTF_8.decode(bytes.position(bytes.position() + 1 + Integer.BYTES)).toString();
      application(client, id).finish();
      callback.onSuccess(ByteBuffer.allocate(0));
      return;
    }
    BlockTransferMessage message = BlockTransferMessage.Decoder.fromByteBuffer(bytes.duplicate());
    if (message instanceof RegisterExecutor request) {
      register(client, request);
      callback.onSuccess(ByteBuffer.allocate(0));
    } else if (message instanceof FinalizeShuffleMerge request) {
      var unused =
          finalizeMerge(application(client, request.appId), request)
              .whenComplete((statuses, failure) -> reply(client, callback, statuses, failure));
    } else if (message instanceof RemoveShuffleMerge request) {
      removeMerge(application(client, request.appId), request);
    } else {
      application(client, checkedApplicationId(message))
          .run(() -> spark.handler.receive(client, bytes, callback));
    }
  }

  private void register(TransportClient client, RegisterExecutor request) {
    String id = authorized(client, request.appId);
    String executor = Names.plain("An executor's id", request.execId);
    Registration registration = Registration.of(request.executorInfo, roots.get());
    applications.getOrAdd(id).register(executor, registration);
  }

  private CompletableFuture<ByteBuffer> finalizeMerge(
      Application application, FinalizeShuffleMerge request) {
    checkNumbers(request.shuffleId, request.shuffleMergeId);
    return application.serve(
        () -> {
          application.checkAttempt(request.appAttemptId);
          return application.answers.get(
              request.shuffleId,
              request.shuffleMergeId,
              () -> {
                applications.checkRoomForAnswer();
                return spark.finalizeMerge(request);
              });
        });
  }

  private static void reply(
      TransportClient client,
      RpcResponseCallback callback,
      ByteBuffer statuses,
      @Nullable Throwable failure) {
    if (failure == null) {
      callback.onSuccess(statuses.duplicate());
    } else {
      logRefusal(client, failure);
      callback.onFailure(failure);
    }
  }

  private void removeMerge(Application application, RemoveShuffleMerge request) {
    boolean all = request.shuffleMergeId == RemoteBlockPushResolver.DELETE_ALL_MERGED_SHUFFLE;
    application.run(
        () -> {
          application.checkAttempt(request.appAttemptId);
          spark.merges.removeShuffleMerge(request);
          application.answers.forgetUpTo(
              request.shuffleId, all ? Integer.MAX_VALUE : request.shuffleMergeId);
        });
  }

  /** Of a request that Spark answers. */
  private static String checkedApplicationId(BlockTransferMessage message) {
    if (message instanceof AbstractFetchShuffleBlocks request) {
      return request.appId;
    }
    if (message instanceof OpenBlocks request) {
      return request.appId;
    }
    if (message instanceof GetLocalDirsForExecutors request) {
      return request.appId;
    }
    if (message instanceof DiagnoseCorruption request) {
      Names.plain("A checksum's algorithm", request.algorithm);
      return request.appId;
    }
    RemoveBlocks request = (RemoveBlocks) message;
    for (String block : request.blockIds) {
      if (!ShuffleFiles.isBlock(block)) {
        throw new Refusal(Names.quote(block) + " is not the name of a block.");
      }
    }
    return request.appId;
  }

  /** What this throws ends the connection, since the block's bytes are on their way. */
  @Override
  public StreamCallbackWithID receiveStream(
      TransportClient client, ByteBuffer header, RpcResponseCallback callback) {
    PushBlockStream push = (PushBlockStream) BlockTransferMessage.Decoder.fromByteBuffer(header);
    checkNumbers(push.shuffleId, push.shuffleMergeId, push.mapIndex, push.reduceId);
    Application application = application(client, push.appId);
    return application.serve(
        () -> {
          // Spark has a code for a push from another attempt. For a later merge, it drops the
          // earlier.
          if (application.checkMerges() == push.appAttemptId) {
            application.answers.forgetUpTo(push.shuffleId, push.shuffleMergeId - 1);
          }
          return spark.merges.receiveBlockDataAsStream(push);
        });
  }

  @Override
  public MergedBlockMetaReqHandler getMergedBlockMetaReqHandler() {
    return (client, request, callback) ->
        refusing(
            client,
            callback::onFailure,
            () ->
                application(client, request.appId)
                    .run(() -> spark.handler.receiveMergeBlockMetaReq(client, request, callback)));
  }

  @Override
  public StreamManager getStreamManager() {
    return spark.handler.getStreamManager();
  }

  private Application application(TransportClient client, String id) {
    return applications.get(authorized(client, id));
  }

  private static String authorized(TransportClient client, String id) {
    Names.plain("An application's id", id);
    String authenticated = client.getClientId();
    if (authenticated != null && !authenticated.equals(id)) {
      throw new Refusal(
          "This connection has authenticated for the application %s, and not for %s."
              .formatted(Names.quote(authenticated), id));
    }
    return id;
  }

  private static void checkNumbers(int... numbers) {
    if (IntStream.of(numbers).anyMatch(number -> number < 0)) {
      throw new Refusal("The id of a shuffle, merge, map or reducer cannot be negative.");
    }
  }

  private static void refusing(TransportClient client, Consumer<Refusal> reply, Runnable request) {
    try {
      request.run();
    } catch (Refusal refusal) {
      logRefusal(client, refusal);
      reply.accept(refusal);
    }
  }

  private static void logRefusal(TransportClient client, Throwable reason) {
    LOG.warn("Refused {}: {}", client.getSocketAddress(), reason.toString());
  }

  /** Deletes all merged files. No request may be running. */
  @Override
  public void close() {
    applications.endAll();
    spark.close();
  }
}
