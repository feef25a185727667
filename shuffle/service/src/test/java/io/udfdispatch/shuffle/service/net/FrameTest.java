package io.udfdispatch.shuffle.service.net;

import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.fixtures.Fuzz;
import java.nio.ByteBuffer;
import java.util.stream.Stream;
import org.apache.spark.network.shuffle.protocol.BlockTransferMessage;
import org.apache.spark.network.shuffle.protocol.DiagnoseCorruption;
import org.apache.spark.network.shuffle.protocol.ExecutorShuffleInfo;
import org.apache.spark.network.shuffle.protocol.FetchShuffleBlockChunks;
import org.apache.spark.network.shuffle.protocol.FetchShuffleBlocks;
import org.apache.spark.network.shuffle.protocol.FinalizeShuffleMerge;
import org.apache.spark.network.shuffle.protocol.GetLocalDirsForExecutors;
import org.apache.spark.network.shuffle.protocol.OpenBlocks;
import org.apache.spark.network.shuffle.protocol.RegisterExecutor;
import org.apache.spark.network.shuffle.protocol.RemoveBlocks;
import org.apache.spark.network.shuffle.protocol.RemoveShuffleMerge;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class FrameTest {
  static Stream<BlockTransferMessage> requests() {
    String[] names = {"a", "bc"};
    int[][] numbers = {{1, 2}, {3}};
    return Stream.of(
        new OpenBlocks("app", "1", names),
        new RegisterExecutor("app", "1", new ExecutorShuffleInfo(names, 64, "sort")),
        new RemoveBlocks("app", "1", names),
        new FetchShuffleBlocks("app", "1", 0, new long[] {4, 5}, numbers, false),
        new GetLocalDirsForExecutors("app", names),
        new FinalizeShuffleMerge("app", -1, 0, 0),
        new FetchShuffleBlockChunks("app", "1", 0, 0, new int[] {4, 5}, numbers),
        new DiagnoseCorruption("app", "1", 0, 1, 2, 3, "ADLER32"),
        new RemoveShuffleMerge("app", -1, 0, 0));
  }

  @ParameterizedTest
  @MethodSource("requests")
  void sparksRequestPassesAndAnyDamageIsRefusedOrHarmless(BlockTransferMessage request) {
    byte[] valid = request.toByteBuffer().array();
    assertThat(new Frame(rpc(valid)).check(true)).isZero();

    int refused =
        new Fuzz(Refusal.class, 1 << 20)
            .refusals(
                3000,
                random -> {
                  byte[] body = Fuzz.mutate(valid, random);
                  return () -> {
                    new Frame(rpc(body)).check(true);
                    BlockTransferMessage.Decoder.fromByteBuffer(ByteBuffer.wrap(body));
                  };
                });

    assertThat(refused).isBetween(500, 2999);
  }

  static ByteBuffer rpc(byte[] body) {
    ByteBuffer frame = ByteBuffer.allocate(21 + body.length);
    frame.putLong(frame.capacity()).put((byte) 3).putLong(1).putInt(body.length).put(body);
    return frame.flip();
  }
}
