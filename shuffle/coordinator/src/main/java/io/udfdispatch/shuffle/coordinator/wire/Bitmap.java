package io.udfdispatch.shuffle.coordinator.wire;

import io.udfdispatch.shuffle.MapIndexes;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Map indexes in a Roaring bitmap, which is never changed and holds no negative number. */
public final class Bitmap implements MapIndexes {
  private static final int MOST_RANGES_SHOWN = 8;

  private final RoaringBitmap bits;

  private Bitmap(RoaringBitmap bits) {
    this.bits = bits;
  }

  /** All of a shuffle's maps. */
  public static Bitmap below(int maps) {
    return new Bitmap(RoaringBitmap.bitmapOfRange(0, maps));
  }

  public static Bitmap of(MapIndexes maps) {
    return maps instanceof Bitmap bitmap ? bitmap : of(maps.stream().toArray());
  }

  public static Bitmap of(int... indexes) {
    return new Bitmap(RoaringBitmap.bitmapOf(indexes));
  }

  /** Reads the portable format, and moves past it. Empty if the bytes are not that. */
  static Optional<Bitmap> read(ByteBuffer from) {
    RoaringBitmap bits = new RoaringBitmap();
    // Unlike the reader of buffers, that of streams shows how much it took.
    ByteArrayInputStream in =
        new ByteArrayInputStream(
            from.array(), from.arrayOffset() + from.position(), from.remaining());
    try {
      bits.deserialize(new DataInputStream(in));
      from.position(from.limit() - in.available());
      boolean sound =
          bits.validate()
              && (bits.isEmpty() || (bits.last() >= 0 && bits.last() < Integer.MAX_VALUE));
      return sound ? Optional.of(new Bitmap(bits)) : Optional.empty();
    } catch (IOException | RuntimeException e) {
      return Optional.empty();
    }
  }

  public Bitmap without(MapIndexes others) {
    return new Bitmap(RoaringBitmap.andNot(bits, of(others).bits));
  }

  /** The highest index, or -1. */
  public int last() {
    return bits.isEmpty() ? -1 : bits.last();
  }

  @Override
  public boolean contains(int mapIndex) {
    return bits.contains(mapIndex);
  }

  @Override
  public int size() {
    return bits.getCardinality();
  }

  @Override
  public IntStream stream() {
    return bits.stream();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Bitmap that && bits.equals(that.bits);
  }

  /** Roaring's own differs between two forms of one set. */
  @Override
  public int hashCode() {
    return 31 * size() + last();
  }

  @Override
  public String toString() {
    StringJoiner text = new StringJoiner(",").setEmptyValue("none");
    long first = bits.nextValue(0);
    for (int shown = 0; first >= 0 && shown < MOST_RANGES_SHOWN; shown++) {
      long end = bits.nextAbsentValue((int) first);
      text.add(end - first == 1 ? Long.toString(first) : first + "-" + (end - 1));
      first = bits.nextValue((int) end);
    }
    return (first >= 0 ? text.add("...") : text).toString();
  }
}
