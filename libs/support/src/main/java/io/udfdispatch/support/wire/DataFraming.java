package io.udfdispatch.support.wire;

import java.nio.ByteBuffer;
import java.util.Optional;

/**
 * The protobuf framing of a data message, by hand, since the generated classes would copy the
 * batch. In both directions it is field 2, holding field 1, holding the batch.
 */
public final class DataFraming {
  /** Two tags, each with a length of up to five bytes. */
  public static final int LONGEST_HEADER = 12;

  private static final byte OUTER_TAG = 2 << 3 | 2;
  private static final byte INNER_TAG = 1 << 3 | 2;

  private DataFraming() {}

  /** What goes before a batch of this size. */
  public static ByteBuffer header(int size) {
    ByteBuffer inner = field(INNER_TAG, size).flip();
    return field(OUTER_TAG, (long) inner.remaining() + size).put(inner).flip();
  }

  private static ByteBuffer field(byte tag, long length) {
    ByteBuffer header = ByteBuffer.allocate(LONGEST_HEADER).put(tag);
    long rest = length;
    for (; rest >= 0x80; rest >>>= 7) {
      header.put((byte) (rest | 0x80));
    }
    return header.put((byte) rest);
  }

  /** A view of the batch, if the message holds that and nothing else. If not, parse it in full. */
  public static Optional<ByteBuffer> batchOf(ByteBuffer message) {
    ByteBuffer rest = message.slice();
    return enter(rest, OUTER_TAG) && enter(rest, INNER_TAG) && rest.hasRemaining()
        ? Optional.of(rest.slice())
        : Optional.empty();
  }

  /** Steps into a field, and returns whether it has this tag and takes up all the rest. */
  private static boolean enter(ByteBuffer rest, byte tag) {
    if (!rest.hasRemaining() || rest.get() != tag) {
      return false;
    }
    long length = 0;
    for (int shift = 0; shift < 35 && rest.hasRemaining(); shift += 7) {
      byte next = rest.get();
      length |= (next & 0x7FL) << shift;
      if (next >= 0) {
        return length == rest.remaining();
      }
    }
    return false;
  }
}
