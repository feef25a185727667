package io.udfdispatch.shuffle.coordinator.wire;

import io.udfdispatch.shuffle.MergeStatus;
import io.udfdispatch.shuffle.ShuffleMerge;
import java.util.List;
import org.roaringbitmap.RoaringBitmap;

/** Writes a service's answer. EncodingIT holds the reader to Spark's own writer. */
public final class Statuses {
  private Statuses() {}

  public static byte[] encode(ShuffleMerge merge, List<MergeStatus> statuses) {
    return Encoder.encode(
        out -> {
          out.writeByte(0x0e);
          out.writeInt(merge.shuffleId());
          out.writeInt(merge.mergeId());
          out.writeInt(statuses.size());
          for (MergeStatus status : statuses) {
            RoaringBitmap maps = RoaringBitmap.bitmapOf(status.maps().stream().toArray());
            maps.runOptimize();
            maps.serialize(out);
          }
          out.writeInt(statuses.size());
          for (MergeStatus status : statuses) {
            out.writeInt(status.reduceId());
          }
          out.writeInt(statuses.size());
          for (MergeStatus status : statuses) {
            out.writeLong(status.bytes());
          }
        });
  }
}
