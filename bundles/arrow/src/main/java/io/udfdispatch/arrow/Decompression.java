package io.udfdispatch.arrow;

import static io.udfdispatch.arrow.ArrowDataException.MALFORMED;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import io.udfdispatch.validation.Decompressor;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import org.apache.arrow.flatbuf.CompressionType;
import org.apache.commons.compress.compressors.lz4.FramedLZ4CompressorInputStream;

/**
 * Expands the buffers of one message. Memory grows with what a buffer really holds, whereas Arrow
 * Java's codecs allocate the length that it claims.
 */
final class Decompression implements Decompressor {
  private static final long NOT_COMPRESSED = -1;

  private long expandedBytes;

  @Override
  public ByteBuffer decompress(int codec, ByteBuffer buffer) {
    if (buffer.limit() < Long.BYTES || buffer.getLong(0) < NOT_COMPRESSED) {
      throw new ArrowDataException(MALFORMED + "a compressed buffer lacks its length");
    }
    long claimed = buffer.getLong();
    if (claimed == NOT_COMPRESSED) {
      return buffer.slice();
    }
    int length = MemoryBudget.checkedSize(claimed);
    if (length == 0) {
      return ByteBuffer.allocate(0);
    }
    expandedBytes = MemoryBudget.checkedSize(expandedBytes + length);
    byte[] compressed = new byte[buffer.remaining()];
    buffer.get(compressed);
    try (InputStream in = open(codec, new ByteArrayInputStream(compressed))) {
      byte[] plain = in.readNBytes(length);
      if (plain.length != length || in.read() >= 0) {
        throw new ArrowDataException(MALFORMED + "a compressed buffer is not as long as it claims");
      }
      return ByteBuffer.wrap(plain);
    } catch (IOException | IllegalArgumentException | IndexOutOfBoundsException e) {
      throw new ArrowDataException(MALFORMED + "a compressed buffer is corrupt", e);
    }
  }

  private static InputStream open(int codec, InputStream in) throws IOException {
    return switch (codec) {
      case CompressionType.LZ4_FRAME -> new FramedLZ4CompressorInputStream(in);
      case CompressionType.ZSTD -> new ZstdInputStreamNoFinalizer(in);
      default ->
          throw new ArrowDataException(MALFORMED + "its compression is neither LZ4 nor ZSTD");
    };
  }
}
