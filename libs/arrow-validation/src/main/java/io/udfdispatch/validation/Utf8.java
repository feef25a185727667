package io.udfdispatch.validation;

import java.nio.ByteBuffer;

/**
 * Says whether ranges of a buffer are UTF-8. It reads the buffer once, since ranges may overlap
 * without limit, and tolerates other bytes between them, as under a null.
 */
final class Utf8 {
  private static final long HIGH_BITS = 0x8080808080808080L;

  private final ByteBuffer bytes;

  /** A bit for each byte that is part of no character. Empty while there is none. */
  private long[] strays = {};

  /** How many such bytes come before each word of those bits. */
  private final int[] straysBefore;

  Utf8(ByteBuffer bytes) {
    this.bytes = bytes;
    int end = bytes.limit();
    for (int at = nextStray(bytes, 0, end); at < end; at = nextStray(bytes, at + 1, end)) {
      if (strays.length == 0) {
        strays = new long[end / Long.SIZE + 1];
      }
      strays[at / Long.SIZE] |= 1L << at;
    }
    straysBefore = new int[strays.length];
    for (int word = 1; word < strays.length; word++) {
      straysBefore[word] = straysBefore[word - 1] + Long.bitCount(strays[word - 1]);
    }
  }

  /** Takes constant time. The range is within the buffer. */
  boolean isValid(int start, int end) {
    return start == end
        || (straysBefore(start) == straysBefore(end) && isBoundary(start) && isBoundary(end));
  }

  /** For a range that is asked about only once. */
  static boolean isValid(ByteBuffer bytes, int start, int end) {
    return nextStray(bytes, start, end) == end;
  }

  private boolean isBoundary(int at) {
    return at == bytes.limit()
        || !isContinuation(bytes.get(at))
        || straysBefore(at + 1) > straysBefore(at);
  }

  private int straysBefore(int at) {
    int word = at / Long.SIZE;
    return strays.length == 0
        ? 0
        : straysBefore[word] + Long.bitCount(strays[word] & ((1L << at) - 1));
  }

  private static int nextStray(ByteBuffer bytes, int start, int end) {
    int at = start;
    while (at < end) {
      boolean ascii = end - at >= Long.BYTES && (bytes.getLong(at) & HIGH_BITS) == 0;
      int length = ascii ? Long.BYTES : characterLength(bytes, at, end);
      if (length == 0) {
        break;
      }
      at += length;
    }
    return at;
  }

  /** Returns 0 if no character starts there. */
  private static int characterLength(ByteBuffer bytes, int at, int end) {
    int lead = Byte.toUnsignedInt(bytes.get(at));
    if (lead < 0x80) {
      return 1;
    }
    int length = Integer.numberOfLeadingZeros(~(lead << 24));
    if (length < 2 || length > 4 || length > end - at) {
      return 0;
    }
    int code = lead & (0x7F >> length);
    for (int i = 1; i < length; i++) {
      byte next = bytes.get(at + i);
      if (!isContinuation(next)) {
        return 0;
      }
      code = (code << 6) | (next & 0x3F);
    }
    int shortest = code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
    boolean surrogate = code >= Character.MIN_SURROGATE && code <= Character.MAX_SURROGATE;
    return length == shortest && code <= Character.MAX_CODE_POINT && !surrogate ? length : 0;
  }

  private static boolean isContinuation(byte value) {
    return (value & 0xC0) == 0x80;
  }
}
