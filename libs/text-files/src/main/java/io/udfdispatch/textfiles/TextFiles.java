package io.udfdispatch.textfiles;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.Charsets;
import org.apache.commons.io.input.BOMInputStream;

/** Turns a file's bytes into text. */
public final class TextFiles {
  private TextFiles() {}

  /**
   * Decodes UTF-8, or what a byte-order mark names. Windows PowerShell saves UTF-16 with one.
   *
   * @throws CharacterCodingException if the bytes are not text in that encoding
   */
  public static String decode(byte[] bytes) throws CharacterCodingException {
    try (BOMInputStream input =
        BOMInputStream.builder()
            .setByteArray(bytes)
            .setByteOrderMarks(ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
            .get()) {
      return Charsets.toCharset(input.getBOMCharsetName(), UTF_8)
          .newDecoder()
          .decode(ByteBuffer.wrap(input.readAllBytes()))
          .toString();
    } catch (CharacterCodingException e) {
      throw e;
    } catch (IOException e) {
      throw new UncheckedIOException("An array of bytes cannot be read.", e);
    }
  }
}
