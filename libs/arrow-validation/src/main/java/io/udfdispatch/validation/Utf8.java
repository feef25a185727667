package io.udfdispatch.validation;

import java.nio.ByteBuffer;

/**
 * Says whether ranges of a little-endian buffer are UTF-8. It reads the buffer once, since ranges
 * may overlap without limit, and tolerates other bytes between them, as under a null.
 */
final class Utf8 {
  private static final long HIGH_BITS = 0x8080808080808080L;

  private final ByteBuffer bytes;

  /** A bit for each byte that is part of no character. Empty while there is none. */
  private long[] invalid = {};

  /** How many such bytes come before each word of those bits. */
  private final int[] invalidBefore;

  Utf8(ByteBuffer bytes) {
    this.bytes = bytes;
    int end = bytes.limit();
    for (int at = nextInvalid(bytes, 0, end); at < end; at = nextInvalid(bytes, at + 1, end)) {
      if (invalid.length == 0) {
        invalid = new long[end / Long.SIZE + 1];
      }
      invalid[at / Long.SIZE] |= 1L << at;
    }
    invalidBefore = new int[invalid.length];
    for (int word = 1; word < invalid.length; word++) {
      invalidBefore[word] = invalidBefore[word - 1] + Long.bitCount(invalid[word - 1]);
    }
  }

  /** Takes constant time. The range is within the buffer. */
  boolean isValid(int start, int end) {
    return start == end
        || (invalidBefore(start) == invalidBefore(end) && isBoundary(start) && isBoundary(end));
  }

  /** For a range that is asked about only once. */
  static boolean isValid(ByteBuffer bytes, int start, int end) {
    return nextInvalid(bytes, start, end) == end;
  }

  static boolean isAscii(ByteBuffer bytes) {
    return skipAscii(bytes, 0, bytes.limit()) == bytes.limit();
  }

  private boolean isBoundary(int at) {
    return at == bytes.limit()
        || !isContinuation(bytes.get(at))
        || invalidBefore(at + 1) > invalidBefore(at);
  }

  private int invalidBefore(int at) {
    int word = at / Long.SIZE;
    return invalid.length == 0
        ? 0
        : invalidBefore[word] + Long.bitCount(invalid[word] & ((1L << at) - 1));
  }

  private static int nextInvalid(ByteBuffer bytes, int start, int end) {
    int at = start;
    while (at < end) {
      int next =
          bytes.get(at) >= 0 ? skipAscii(bytes, at, end) : at + characterLength(bytes, at, end);
      if (next == at) {
        break;
      }
      at = next;
    }
    return at;
  }

  /** The position of the first byte that is not ASCII, or {@code end}. */
  private static int skipAscii(ByteBuffer bytes, int start, int end) {
    int at = start;
    while (at <= end - Long.BYTES && (bytes.getLong(at) & HIGH_BITS) == 0) {
      at += Long.BYTES;
    }
    while (at < end && bytes.get(at) >= 0) {
      at++;
    }
    return at;
  }

  /** For a byte that is not ASCII. Returns 0 if no character starts there. */
  private static int characterLength(ByteBuffer bytes, int at, int end) {
    int word = end - at >= Integer.BYTES ? bytes.getInt(at) : lastBytes(bytes, at, end);
    // Each mask takes the marker bits of the lead byte and of its continuation bytes.
    if ((word & 0xC0E0) == 0x80C0) {
      boolean overlong = (word & 0x1E) == 0;
      return overlong ? 0 : 2;
    }
    if ((word & 0xC0C0F0) == 0x8080E0) {
      int highestBits = word & 0x200F;
      boolean overlong = highestBits == 0;
      boolean surrogate = highestBits == 0x200D;
      return overlong || surrogate ? 0 : 3;
    }
    int plane = (word & 7) << 2 | (word >> 12 & 3);
    return (word & 0xC0C0C0F8) == 0x808080F0 && plane >= 1 && plane <= 16 ? 4 : 0;
  }

  /** Fewer than four bytes as a little-endian number, padded with zeros. */
  private static int lastBytes(ByteBuffer bytes, int start, int end) {
    int word = 0;
    for (int at = end - 1; at >= start; at--) {
      word = word << Byte.SIZE | Byte.toUnsignedInt(bytes.get(at));
    }
    return word;
  }

  private static boolean isContinuation(byte value) {
    return (value & 0xC0) == 0x80;
  }
}
