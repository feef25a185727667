package io.udfdispatch.arrow;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;

/** Says whether bytes are UTF-8, without making a string of them. Not thread-safe. */
final class Utf8Check {
  private static final int CHUNK_BYTES = 8192;

  private final CharsetDecoder decoder = UTF_8.newDecoder();

  /** The decoder is much faster on an array than on direct memory, so chunks are copied here. */
  private final ByteBuffer chunk = ByteBuffer.allocate(CHUNK_BYTES);

  private final CharBuffer discarded = CharBuffer.allocate(CHUNK_BYTES);

  boolean isValid(ByteBuffer bytes, int start, int end) {
    decoder.reset();
    chunk.clear();
    for (int at = start; at < end; ) {
      // The chunk may begin with the first bytes of a character that the last one cut.
      int kept = chunk.position();
      int size = Math.min(chunk.remaining(), end - at);
      chunk.put(kept, bytes, at, size).position(0).limit(kept + size);
      at += size;
      if (decoder.decode(chunk, discarded.clear(), at == end).isError()) {
        return false;
      }
      chunk.compact();
    }
    return true;
  }

  /** For a byte of valid text. */
  static boolean startsCharacter(byte value) {
    return (value & 0xC0) != 0x80;
  }
}
