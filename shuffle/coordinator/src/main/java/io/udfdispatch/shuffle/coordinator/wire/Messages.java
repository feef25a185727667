package io.udfdispatch.shuffle.coordinator.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.udfdispatch.shuffle.MergeException;
import io.udfdispatch.shuffle.MergeStatus;
import io.udfdispatch.shuffle.ShuffleMerge;
import io.udfdispatch.support.Words;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Spark's FinalizeShuffleMerge and MergeStatuses. */
public final class Messages {
  private static final byte FINALIZE = 0x0d;
  private static final byte STATUSES = 0x0e;
  private static final byte REMOVE_APPLICATION = 0x70;

  /** An empty bitmap, a reduce id and a size. */
  private static final int SMALLEST_STATUS = 8 + Integer.BYTES + Long.BYTES;

  private Messages() {}

  public static byte[] encodeFinalize(ShuffleMerge merge) {
    return Encoder.encode(
        out -> {
          out.writeByte(FINALIZE);
          Encoder.writeSized(out, merge.appId().getBytes(UTF_8));
          out.writeInt(merge.attemptId());
          out.writeInt(merge.shuffleId());
          out.writeInt(merge.mergeId());
        });
  }

  /** Only our own service knows this request. Its answer is empty. */
  public static byte[] encodeRemoval(String appId) {
    return Encoder.encode(
        out -> {
          out.writeByte(REMOVE_APPLICATION);
          Encoder.writeSized(out, appId.getBytes(UTF_8));
        });
  }

  /**
   * Reads the answer for a merge, and sorts it by reduce id.
   *
   * @throws MergeException of the kind PROTOCOL, for any other bytes
   */
  public static List<MergeStatus> decodeStatuses(ShuffleMerge merge, byte[] message) {
    ByteBuffer in = ByteBuffer.wrap(message);
    try {
      readHeader(merge, in);
      List<Bitmap> bitmaps = readBitmaps(in);
      int[] reduceIds = new int[readCount(in, bitmaps.size(), "reduce id")];
      Arrays.setAll(reduceIds, index -> in.getInt());
      long[] sizes = new long[readCount(in, bitmaps.size(), "size")];
      Arrays.setAll(sizes, index -> in.getLong());
      if (in.hasRemaining()) {
        throw invalidAnswer("has " + Words.count(in.remaining(), "byte") + " after its end");
      }
      return combine(bitmaps, reduceIds, sizes);
    } catch (BufferUnderflowException e) {
      throw invalidAnswer("is cut short, at " + Words.count(message.length, "byte"));
    }
  }

  private static void readHeader(ShuffleMerge merge, ByteBuffer in) {
    byte type = in.get();
    if (type != STATUSES) {
      throw invalidAnswer("is of type " + type + ", and not MergeStatuses");
    }
    int shuffleId = in.getInt();
    int mergeId = in.getInt();
    if (shuffleId != merge.shuffleId() || mergeId != merge.mergeId()) {
      throw invalidAnswer("is for merge " + mergeId + " of shuffle " + shuffleId);
    }
  }

  private static List<Bitmap> readBitmaps(ByteBuffer in) {
    int count = in.getInt();
    if (count < 0 || count > in.remaining() / SMALLEST_STATUS) {
      throw invalidAnswer(
          "claims " + count + " statuses in " + Words.count(in.remaining(), "byte"));
    }
    List<Bitmap> bitmaps = new ArrayList<>(count);
    while (bitmaps.size() < count) {
      bitmaps.add(
          Bitmap.read(in)
              .orElseThrow(() -> invalidAnswer("has a broken bitmap in status " + bitmaps.size())));
    }
    return bitmaps;
  }

  private static int readCount(ByteBuffer in, int bitmaps, String noun) {
    int count = in.getInt();
    if (count != bitmaps) {
      throw invalidAnswer(
          "has " + Words.count(bitmaps, "bitmap") + " but " + Words.count(count, noun));
    }
    return count;
  }

  private static List<MergeStatus> combine(List<Bitmap> bitmaps, int[] reduceIds, long[] sizes) {
    Map<Integer, MergeStatus> statuses = new TreeMap<>();
    for (int index = 0; index < reduceIds.length; index++) {
      int reduceId = reduceIds[index];
      if (reduceId < 0 || sizes[index] < 0) {
        throw invalidAnswer("gives reducer " + reduceId + " the size " + sizes[index]);
      }
      if (statuses.put(reduceId, new ReducerStatus(reduceId, bitmaps.get(index), sizes[index]))
          != null) {
        throw invalidAnswer("has reducer " + reduceId + " twice");
      }
    }
    return List.copyOf(statuses.values());
  }

  static MergeException invalidAnswer(String fault) {
    return new MergeException(MergeException.Kind.PROTOCOL, "The answer " + fault + ".");
  }
}
