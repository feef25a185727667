package io.udfdispatch.itests.shuffle;

import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.shuffle.MergeStatus;
import io.udfdispatch.shuffle.ShuffleMerge;
import io.udfdispatch.shuffle.coordinator.wire.Bitmap;
import io.udfdispatch.shuffle.coordinator.wire.Messages;
import io.udfdispatch.shuffle.coordinator.wire.ReducerStatus;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.spark.network.shuffle.protocol.BlockTransferMessage;
import org.apache.spark.network.shuffle.protocol.FinalizeShuffleMerge;
import org.apache.spark.network.shuffle.protocol.MergeStatuses;
import org.junit.jupiter.api.Test;
import org.roaringbitmap.RoaringBitmap;

/** Our messages beside those of Spark's classes. Run other seeds with {@code -Dseed=N}. */
class EncodingIT {
  private final Random random = new Random(Long.getLong("seed", 1));

  @Test
  void aRequestEqualsSparksByteForByte() {
    for (int round = 0; round < 5000; round++) {
      ShuffleMerge merge = merge();
      FinalizeShuffleMerge sparks =
          new FinalizeShuffleMerge(
              merge.appId(), merge.attemptId(), merge.shuffleId(), merge.mergeId());

      assertThat(Messages.encodeFinalize(merge)).as("%s", merge).isEqualTo(bytes(sparks));
    }
  }

  @Test
  void sparksStatusesAreRead() {
    for (int round = 0; round < 500; round++) {
      ShuffleMerge merge = merge();
      int[] reducers = random.ints(random.nextInt(12), 0, 1 << 30).distinct().sorted().toArray();
      long[] sizes = random.longs(reducers.length, 0, Long.MAX_VALUE).toArray();
      RoaringBitmap[] maps =
          IntStream.of(reducers).mapToObj(reducer -> maps()).toArray(RoaringBitmap[]::new);
      List<MergeStatus> ours =
          IntStream.range(0, reducers.length)
              .<MergeStatus>mapToObj(
                  i -> new ReducerStatus(reducers[i], Bitmap.of(maps[i].toArray()), sizes[i]))
              .toList();
      MergeStatuses sparks =
          new MergeStatuses(merge.shuffleId(), merge.mergeId(), maps, reducers, sizes);

      assertThat(Messages.decodeStatuses(merge, bytes(sparks))).isEqualTo(ours);

      List.of(maps).forEach(RoaringBitmap::runOptimize);
      List<MergeStatus> withRuns = Messages.decodeStatuses(merge, bytes(sparks));
      assertThat(withRuns).isEqualTo(ours);
    }
  }

  private ShuffleMerge merge() {
    int[] letters =
        random.ints(1 + random.nextInt(60), 0, random.nextBoolean() ? 128 : 0x2_0000).toArray();
    return new ShuffleMerge(
        new String(letters, 0, letters.length), number() - 1, number(), number());
  }

  private int number() {
    return random.nextInt(Integer.MAX_VALUE) >> random.nextInt(32);
  }

  /** Sparse, dense or in one run, since each has a format of its own. */
  private RoaringBitmap maps() {
    int first = random.nextInt(200_000);
    IntStream indexes =
        switch (random.nextInt(3)) {
          case 0 -> random.ints(random.nextInt(40), 0, Integer.MAX_VALUE);
          case 1 -> random.ints(9000, 0, 70_000);
          default -> IntStream.range(first, first + random.nextInt(9000));
        };
    RoaringBitmap bitmap = new RoaringBitmap();
    indexes.forEach(bitmap::add);
    return bitmap;
  }

  private static byte[] bytes(BlockTransferMessage message) {
    ByteBuffer buffer = message.toByteBuffer();
    byte[] bytes = new byte[buffer.remaining()];
    buffer.get(bytes);
    return bytes;
  }
}
