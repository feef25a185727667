package io.udfdispatch.validation;

import java.nio.ByteBuffer;

/** Expands the buffers of a compressed batch. This library has no codecs of its own. */
public interface Decompressor {
  /**
   * Returns the plain bytes, starting at position 0.
   *
   * @param codec a {@code CompressionType} of Arrow's {@code Message.fbs}
   * @param buffer as it lies in the body: little-endian, and not empty
   */
  ByteBuffer decompress(int codec, ByteBuffer buffer);
}
